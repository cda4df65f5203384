"""The owner's notes: finding, reading, indexing and searching them."""
