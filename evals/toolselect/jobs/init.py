"""`init`: writes a first suite, or the example."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import distribution
from pathlib import Path

import yaml

from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.atomic_write import save, unwritable
from toolselect.files.disk import DISK
from toolselect.suite.editor_schema import editor_schema
from toolselect.suite.load import load_suite
from toolselect.suite.model_entries import split_model
from toolselect.suite.parsing import yaml_json
from toolselect.suite.tools.mcp_config import servers_in
from toolselect.suite.tools.python import TARGET

_SCHEMA_FILE = "suite.schema.json"
_SUITE = """\
# yaml-language-server: $schema={schema}

# The system prompt that your agent really uses. For a long one, write system_file: prompt.md
# system: You help a developer with their work.

tools:
{tools}
# Tools that may sit beside yours, in the same forms. Each case is then asked with and without them.
# distractors: other-tools.json

repeats: 3

# To see the providers, run: toolselect models
models:
{models}
# What a user would say, and the tool that should come first. Put quotes round text that holds # or ": ".
cases:
{cases}\
  # - ask: Something that needs no tool
  #   expect: none
"""
_FIRST_CASE = """\
  # - ask: Something that {first} should handle
  #   expect: {first}
  #   accept: [{second}]   # optional: a sensible first step, for half a point
"""


def source_of(text: str, server: str | None) -> Json:
    path = Path(text)
    if re.match("https?://", text):
        return {"mcp": text}
    if len(text) < 255 and path.is_file() and path.suffix.lower() == ".json":
        file = path.absolute()
        if servers_in(yaml_json.parse_json(DISK.text(file), Location(file))):
            return {"mcp_config": text} | ({"server": server} if server else {})
    if re.search(r"\.(json|ya?ml)$|\*", text, re.IGNORECASE) and " -" not in text:
        return {"file": text}
    return {"python": text} if TARGET.fullmatch(text) else {"mcp": text}


def write_suite(folder: Path, sources: list[Json], name: str | None, models: Sequence[str]) -> Suite:
    if not sources:
        raise InputError("Name where your tools are, as in: toolselect init tools.json. For more, see --help.")
    name = name or _name_for(sources[0])
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InputError(f"{name} cannot name a suite. Use letters, digits, - and _.")
    for model in models:
        split_model(model)
    path = folder / "cases" / f"{name}.yaml"
    if taken := [other for other in path.parent.glob("*.y*ml") if other.stem.casefold() == name.casefold()]:
        raise InputError(
            f"{display_path(taken[0])} exists, and init overwrites nothing. Choose another name with --name."
        )
    fields = {
        "schema": _SCHEMA_FILE,
        "tools": _listed([_entry(source, path.parent) for source in sources]),
        "models": _listed(list(dict.fromkeys(models))) or "  # - ollama/qwen3\n  # - anthropic/claude-haiku-5.5\n",
    }
    save(path, _SUITE.format(**fields, cases=""))
    snapshots = path.with_suffix("")
    had_snapshots = snapshots.exists()
    try:
        suite = load_suite(path, sync=True, strict=False)
    except BaseException as error:
        path.unlink()
        if not had_snapshots:
            shutil.rmtree(snapshots, ignore_errors=True)
        with suppress(OSError):
            path.parent.rmdir()
        if isinstance(error, InputError):
            # The lines of a suite that was not written would only mislead.
            raise InputError(re.sub(rf"{re.escape(display_path(path))}( has .*\n|:\d+: )", "", str(error))) from None
        raise
    first, second = (_as_yaml(tool.name) for tool in (*suite.tools, *suite.tools)[:2]) if suite.tools else ("TOOL",) * 2
    save(path, _SUITE.format(**fields, cases=_FIRST_CASE.format(first=first, second=second)))
    if not (path.parent / _SCHEMA_FILE).exists():
        save(path.parent / _SCHEMA_FILE, editor_schema())
    _ignore_reports(folder)
    return suite


def _name_for(source: Json) -> str:
    if server := re.search(r"mcp-server-([a-z0-9]+)", source.get("mcp", "")):
        return server[1]
    named = source.get("server") or source.get("python", "").partition(":")[0] or Path(source.get("file", "")).name
    return re.sub(r"[^\w-]", "", named.partition(".")[0]).strip("-") or "tools"


def _entry(source: Json, cases_folder: Path) -> Json | str:
    """Paths were typed from the working directory, and are read from the suite's."""
    for key in source.keys() & {"file", "mcp_config"}:
        if not Path(source[key]).is_absolute():
            source = source | {key: Path(os.path.relpath(source[key], cases_folder)).as_posix()}
    return source.get("file") or source


def _listed(items: Sequence[Json | str]) -> str:
    text = yaml.safe_dump(list(items), sort_keys=False, allow_unicode=True, width=10_000) if items else ""
    return "".join(f"  {line}\n" for line in text.splitlines())


def _as_yaml(name: str) -> str:
    return name if re.fullmatch(r"\w[\w.-]*", name) else json.dumps(name)


def _ignore_reports(folder: Path) -> None:
    path = folder / ".gitignore"
    try:
        known = path.read_bytes() if path.exists() else b""
        if not {b"reports/", b"/reports/", b"reports"} & set(known.split()):
            with path.open("ab") as stream:
                stream.write(b"\n" * (not known.endswith(b"\n") and bool(known)) + b"/reports/\n")
    except OSError as error:
        raise unwritable(path, error) from error


def write_example(folder: Path) -> Path:
    source = Path(str(distribution("toolselect").locate_file("toolselect_example")))
    copies = {file: folder / file.relative_to(source) for file in sorted(source.rglob("*")) if file.is_file()}
    if taken := [target for target in copies.values() if target.exists()]:
        raise InputError(f"{display_path(taken[0])} exists, and init overwrites nothing. Name another folder.")
    for file, target in copies.items():
        save(target, file.read_bytes())
    _ignore_reports(folder)
    return folder / "cases" / "triage.yaml"
