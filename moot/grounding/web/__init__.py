"""Searching, fetching and checking links, within a thread's reach."""
