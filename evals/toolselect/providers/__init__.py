"""Each wire format as two pure functions: build the request, read the reply."""
