"""A research panel of local language models."""
