"""Credit for each answer, and the tallies and diagnosis that follow. Nothing here reads a file or a socket."""
