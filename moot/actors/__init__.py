"""The processes that do the work, and starting Ray for them."""
