"""Loads the simulated world of the outside test data."""

import importlib.util
from functools import cache


@cache
def load_world(shared):
    spec = importlib.util.spec_from_file_location("world", shared / "tune" / "world.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
