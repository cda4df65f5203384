"""The filed note and its commit. Only the review commands write here."""
