"""Checking texts outside a thread: one that moot did not write, and notes that it filed."""
