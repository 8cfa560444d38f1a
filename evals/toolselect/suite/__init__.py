"""Reads a suite file and all that it names into a validated Suite. Start at `load.py`."""
