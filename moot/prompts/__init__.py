"""Every word that a model is told, and reading its replies."""
