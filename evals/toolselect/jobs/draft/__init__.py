"""`draft`: a writer model writes cases for the tools as they are."""
