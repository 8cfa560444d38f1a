"""Reads from the disk or from a git commit, and writes whole files."""
