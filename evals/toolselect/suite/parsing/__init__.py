"""Parses YAML and JSON into values that know their line, and gathers the problems in them."""
