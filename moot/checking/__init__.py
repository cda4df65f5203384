"""Checking what the panel wrote against its sources."""
