"""The libraries that parse other formats. Each runs in a process of its own."""
