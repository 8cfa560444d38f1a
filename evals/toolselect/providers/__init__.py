"""Builds the requests that providers take, and reads their replies. Nothing here sends anything."""
