"""Machine types and dated prices."""
