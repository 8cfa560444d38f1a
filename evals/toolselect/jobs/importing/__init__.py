"""Makes cases from the logs and traces of production."""
