"""Sends requests within limits, and records their answers. It knows nothing of cases. `session.py` is the way in."""
