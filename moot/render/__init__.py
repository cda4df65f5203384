"""Threads and posts as Markdown."""
