"""`check`: finds mistakes and weak descriptions, with no key and no model. Start at `job.py`."""
