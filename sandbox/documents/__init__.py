"""YAML and JSON in and out, with errors that give their line."""
