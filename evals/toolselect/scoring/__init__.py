"""Credit, tallies and verdicts. Nothing here reads a file or a socket."""
