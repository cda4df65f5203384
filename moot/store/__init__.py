"""What is kept: LMDB and the run directories."""
