"""Citations, claims, and the checks on them."""
