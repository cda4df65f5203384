"""Running a model in this process with llama.cpp."""
