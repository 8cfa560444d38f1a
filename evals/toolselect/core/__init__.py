"""The types that every other package shares, and the table of hosts."""
