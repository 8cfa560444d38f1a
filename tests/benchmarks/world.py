"""Loads and serves the simulated world of the outside test data."""

import importlib.util
import threading
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import httpx


@cache
def load_outside(shared, name):
    spec = importlib.util.spec_from_file_location(name, shared / "tune" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def serving(shared, world):
    with load_outside(shared, "world").server(world) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield SimpleNamespace(url=url, calls=lambda: httpx.get(f"{url}/calls", trust_env=False).json())
        server.shutdown()


def write_suite(project, world):
    def tools(names):
        return [{"name": name, "description": world.tools[name]} for name in names]

    cases = [case._asdict() for case in world.cases(300)]
    suite = {"tools": tools(world.editable), "distractors": tools(world.foreign), "sample": True}
    project.write("cases/world.yaml", suite | {"models": ["openai-chat/picker"], "cases": cases})
