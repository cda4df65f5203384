"""Every job that a model is given. One file has its prompt, its reply's type and its event."""
