"""What is kept: LMDB and the snapshots."""
