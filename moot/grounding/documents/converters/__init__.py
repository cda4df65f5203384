"""Libraries that parse binary formats. Each runs in a process of its own."""
