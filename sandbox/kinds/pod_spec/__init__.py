"""A pod's spec in and out, and its parts that other kinds have too."""
