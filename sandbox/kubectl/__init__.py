"""Command lines into commands, and commands back into command lines."""
