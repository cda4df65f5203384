"""From a file or a download to text and passages."""
