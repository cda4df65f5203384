"""Finding, loading, prompting and caching language models."""
