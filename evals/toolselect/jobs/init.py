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
from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.atomic_write import save, unwritable
from toolselect.suite.agent.read import saved_snapshot
from toolselect.suite.agent.snapshot import AgentSnapshot
from toolselect.suite.editor_schema import editor_schema
from toolselect.suite.load import load_suite
from toolselect.suite.model_entries import split_model
from toolselect.suite.parsing.problems import InvalidSuiteError, list_problems

_SCHEMA_FILE = "suite.schema.json"
_SUITE_TEMPLATE = """\
# yaml-language-server: $schema={schema}

{sources}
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
_SYSTEM_COMMENT = """\
# The system prompt that your agent really uses. For a long one, write system_file: prompt.md
# system: You help a developer with their work.

"""
_AGENT_COMMENT = "# Your program gives the prompt, the context and the tools. Each case takes the place of {ask}.\n"
_EXAMPLE_MODELS = """\
  # - ollama/qwen3
  # - anthropic/claude-haiku-5-5
"""
_EXAMPLE_CASE_TEMPLATE = """\
  # - ask: Something that {first} should handle
  #   expect: {first}
  #   accept: [{second}]   # optional: a sensible first step, for half a point
"""


def write_suite(
    folder: Path, sources: list[Json], name: str | None, models: Sequence[str], *, agent: str | None = None
) -> Suite:
    """Write cases/NAME.yaml with no cases yet. If its tools cannot be read, leave nothing behind.

    `agent` is a command or a saved request.
    """
    if not sources and not agent:
        raise InputError("Name where your tools are, as in: toolselect init tools.json. For more, see --help.")
    name = name or ("agent" if agent else _default_name(sources[0]))
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise InputError(f"{name} cannot name a suite. Use letters, digits, - and _.")
    for model in models:
        split_model(model)  # Raises if it is no model.
    path = folder / "cases" / f"{name}.yaml"
    _refuse_to_overwrite(path)

    # The example case names real tools, and only loading the suite finds them. So it is written twice.
    sources_text = _sources_text(sources, agent, path.parent)
    save(path, _suite_text(sources_text, _models_text(models, None), cases=""))
    suite = _load_or_remove(path)
    models_text = _models_text(models, saved_snapshot(path) if agent else None)
    save(path, _suite_text(sources_text, models_text, cases=_example_case(suite)))

    schema_path = path.parent / _SCHEMA_FILE
    if not schema_path.exists():
        save(schema_path, editor_schema())
    _gitignore_reports(folder)
    return suite


def _default_name(source: Json) -> str:
    """A suite's name from that of its server, module or file."""
    if "skills" in source:
        return "skills"
    server_package = re.search(r"mcp-server-([a-z0-9]+)", source.get("mcp", ""))
    if server_package:
        return server_package[1]
    module = source.get("python", "").partition(":")[0]
    file_name = Path(source.get("file", "")).name
    full_name = source.get("server") or module or file_name
    stem = full_name.partition(".")[0]
    return re.sub(r"[^\w-]", "", stem).strip("-") or "tools"


def _refuse_to_overwrite(path: Path) -> None:
    # Suites whose names differ only in letter case would share their recordings on some file systems.
    for other in path.parent.glob("*.y*ml"):
        if other.stem.casefold() == path.stem.casefold():
            raise InputError(
                f"{display_path(other)} exists, and init overwrites nothing. Choose another name with --name."
            )


def _tools_entry(source: Json, cases_folder: Path) -> Json | str:
    """The source as the suite writes it. Paths were typed from the working directory, and are read from the suite's."""
    entry = dict(source)
    for key in ("file", "mcp_config"):
        if key in entry and not Path(entry[key]).is_absolute():
            entry[key] = Path(os.path.relpath(entry[key], cases_folder)).as_posix()
    return entry.get("file") or entry


def _sources_text(sources: list[Json], agent: str | None, cases_folder: Path) -> str:
    text = _SYSTEM_COMMENT
    if agent:
        entry = {"command": agent}
        if agent.lower().endswith(".json") and Path(agent[:255]).is_file():
            entry = {"file": str(_tools_entry({"file": agent}, cases_folder))}
        text = _AGENT_COMMENT + yaml.safe_dump({"agent": entry}, allow_unicode=True, width=10_000)
    skills = [os.path.relpath(source["skills"], cases_folder) for source in sources if "skills" in source]
    tools = [_tools_entry(source, cases_folder) for source in sources if "skills" not in source]
    text += _yaml_key("skills", [Path(folder).as_posix() for folder in skills]) + _yaml_key("tools", tools)
    return text


def _models_text(named: Sequence[str], agent: AgentSnapshot | None) -> str:
    """The agent's own model is listed if no other is named, and is otherwise left as a comment."""
    text = _yaml_list(list(dict.fromkeys(named))) if named else ""
    if agent is None or not agent.model:
        return text or _EXAMPLE_MODELS
    seen = _yaml_list([{"model": agent.model, "params": agent.params} if agent.params else agent.model])
    if named:
        seen = re.sub(r"(?m)^  ", "  # ", seen)
    return f"{text}  # What the agent uses:\n{seen}"


def _suite_text(sources: str, models: str, *, cases: str) -> str:
    return _SUITE_TEMPLATE.format(schema=_SCHEMA_FILE, sources=sources, models=models, cases=cases)


def _example_case(suite: Suite) -> str:
    names = [_yaml_scalar(tool.name) for tool in suite.tools_under_test[:2]] or ["TOOL"]
    return _EXAMPLE_CASE_TEMPLATE.format(first=names[0], second=names[-1])


def _yaml_key(key: str, items: Sequence[Json | str]) -> str:
    return f"{key}:\n{_yaml_list(items)}" if items else ""


def _yaml_list(items: Sequence[Json | str]) -> str:
    text = yaml.safe_dump(list(items), sort_keys=False, allow_unicode=True, width=10_000)
    return "".join(f"  {line}\n" for line in text.splitlines())


def _yaml_scalar(name: str) -> str:
    if re.fullmatch(r"(skill:)?\w[\w.-]*", name):
        return name
    return json.dumps(name)


def _load_or_remove(path: Path) -> Suite:
    """Load the new suite. If that fails or is interrupted, remove it and whatever loading it made."""
    snapshot_folder = path.with_suffix("")
    had_snapshots = snapshot_folder.exists()
    try:
        return load_suite(path, sync=True, strict=False)
    except BaseException as error:
        path.unlink()
        if not had_snapshots:
            shutil.rmtree(snapshot_folder, ignore_errors=True)
        with suppress(OSError):
            path.parent.rmdir()
        if isinstance(error, InputError):
            raise InputError(_without_lines_of(path, error)) from None
        raise


def _without_lines_of(removed_suite: Path, error: InputError) -> str:
    """The error's message. The lines of a suite that is gone would only mislead."""
    if isinstance(error, InvalidSuiteError):
        lines = []
        for problem in error.problems:
            if problem.location.file == removed_suite:
                lines.append(problem.text)
            else:
                lines.append(str(problem))
        return list_problems(lines)
    if error.location is not None and error.location.file == removed_suite:
        return error.message
    return str(error)


def _gitignore_reports(folder: Path) -> None:
    path = folder / ".gitignore"
    try:
        content = path.read_bytes() if path.exists() else b""
        if {b"reports/", b"/reports/", b"reports"}.intersection(content.split()):
            return
        with path.open("ab") as stream:
            if content and not content.endswith(b"\n"):
                stream.write(b"\n")
            stream.write(b"/reports/\n")
    except OSError as error:
        raise unwritable(path, error) from error


def write_example(folder: Path) -> Path:
    """Copy the example and its recordings to `folder`, and return the path of its suite."""
    example = Path(str(distribution("toolselect").locate_file("toolselect_example")))
    names = [path.relative_to(example) for path in sorted(example.rglob("*")) if path.is_file()]
    for name in names:
        if (folder / name).exists():
            raise InputError(f"{display_path(folder / name)} exists, and init overwrites nothing. Name another folder.")
    for name in names:
        save(folder / name, (example / name).read_bytes())
    _gitignore_reports(folder)
    return folder / "cases" / "triage.yaml"
