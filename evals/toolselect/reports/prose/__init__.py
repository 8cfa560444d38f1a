"""A result in words, as blocks that any format can draw."""
