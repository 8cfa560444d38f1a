"""The jobs that the commands, the Python API and the pytest plugin all call."""
