"""What all jobs share: the requests that a suite makes, and the scores of their recorded answers."""
