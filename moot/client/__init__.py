"""Seeing threads through from the owner's process, and their results."""
