"""`run` and `replay`."""
