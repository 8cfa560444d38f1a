"""Reads what other programs send to models, and masks the private details in it."""
