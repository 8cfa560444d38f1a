"""The store of answers, and the keys under which they are found."""
