"""The rules of a thread. Nothing here touches a file, a clock, Ray or a model."""
