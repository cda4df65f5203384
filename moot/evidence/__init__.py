"""Sources, passages and citations, and the markup in which models cite."""
