"""Holds the source to the design that docs/development.md describes."""

import ast
import re

from tests.support.project import REPOSITORY

SOURCE = REPOSITORY / "evals/toolselect"
MODULES = {path.relative_to(SOURCE): ast.parse(path.read_text()) for path in SOURCE.rglob("*.py")}
# A package may import only those before it.
LAYERS = ["core", "files", "suite", "providers", "recordings", "running", "stats", "scoring", "evaluation", "jobs"]
LAYERS += ["reports", "cli", "action"]


def imports_of(package):
    names = set()
    for path, tree in MODULES.items():
        if path.parts[0] == package:
            for node in ast.walk(tree):
                if isinstance(node, ast.ImportFrom):
                    names |= {f"{node.module}.{alias.name}" for alias in node.names}
                elif isinstance(node, ast.Import):
                    names |= {alias.name for alias in node.names}
    return names


def packages_used_by(package):
    return {name.split(".")[1] for name in imports_of(package) if name.startswith("toolselect.")} - {package}


def test_imports_run_one_way_in_the_documented_order():
    documented = re.findall(r"^\| `(\w+)/` \|", (REPOSITORY / "docs/development.md").read_text(), re.MULTILINE)
    assert documented == LAYERS
    assert {path.parts[0] for path in MODULES if len(path.parts) > 1} == set(LAYERS)
    for index, package in enumerate(LAYERS):
        assert packages_used_by(package) <= {*LAYERS[:index], "errors", "wording"}, package


def test_the_statistics_stand_alone_and_the_session_knows_no_case():
    assert packages_used_by("stats") == set()
    assert not any(
        name.startswith(("toolselect.core.case.", "toolselect.core.suite.")) for name in imports_of("running")
    )


def test_only_the_session_sends():
    inside = tuple(f"toolselect.running.{module}" for module in ("scheduler", "transport", "connection"))
    for package in set(LAYERS) - {"running", "action"}:
        assert not any(f"{name}.".startswith(("httpx.", "urllib3.", *inside)) for name in imports_of(package)), package


def test_every_public_class_says_what_it_is():
    classes = [node for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef)]
    assert [node.name for node in classes if not node.name.startswith("_") and not ast.get_docstring(node)] == []
