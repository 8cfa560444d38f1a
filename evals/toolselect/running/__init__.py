"""Plans which answers are needed, and buys the missing ones within limits."""
