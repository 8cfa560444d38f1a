"""One job for each command. The command line, the Python API, the pytest plugin and the action all call these."""
