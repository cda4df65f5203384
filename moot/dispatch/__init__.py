"""The one path into a thread, and the chat commands that take it."""
