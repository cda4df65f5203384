"""Deciding whose turn it is, and seeing each turn through."""
