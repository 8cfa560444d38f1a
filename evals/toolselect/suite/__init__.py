"""Files in, a validated Suite out."""
