"""What is written out of the store: run directories, reports, statistics and backups."""
