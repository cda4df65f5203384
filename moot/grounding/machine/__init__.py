"""Facts about this computer, and whether a question needs them."""
