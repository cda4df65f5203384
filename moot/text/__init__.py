"""Plain-text tools that everything else shares."""
