"""Installing moot. It runs before any dependency is there, so it imports none up front."""
