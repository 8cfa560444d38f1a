"""One module for each output format, and the text that several of them share."""
