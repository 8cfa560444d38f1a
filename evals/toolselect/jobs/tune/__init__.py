"""`tune`: searches for better descriptions, and tests them once on cases that the search never saw."""
