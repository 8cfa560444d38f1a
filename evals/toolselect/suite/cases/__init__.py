"""Reads cases from the suite and from the files that it names."""
