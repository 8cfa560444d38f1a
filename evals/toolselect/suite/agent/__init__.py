"""Takes the prompt, context and tools of a suite from the user's own program."""
