"""Makes an agent's snapshot, from its program or from a saved request."""

import json
import os
import re
from functools import cache
from pathlib import Path
from typing import Any

from toolselect.core.agent_context import ASK_MARK
from toolselect.core.json_values import Json, at, map_texts, text_of
from toolselect.core.location import Location, display_path
from toolselect.core.secrets import secret_values, secret_variables
from toolselect.core.suite import root_of
from toolselect.errors import InputError
from toolselect.files.atomic_write import save
from toolselect.files.source_files import read_source_files
from toolselect.suite.agent.local_paths import without_local_paths
from toolselect.suite.agent.program import PROBE, run_program, takes_ask
from toolselect.suite.agent.snapshot import snapshot_of
from toolselect.suite.agent.steady import keep_steady
from toolselect.suite.context import LoadContext
from toolselect.suite.parsing import yaml_json
from toolselect.suite.spec import AgentSpec
from toolselect.suite.tools.snapshots import environment_without_keys
from toolselect.suite.traffic.masking import Masker
from toolselect.suite.traffic.requests import is_request
from toolselect.suite.traffic.turns import listed
from toolselect.wording import count, excerpt, listing

_SECRET_VARIABLE = re.compile(r"(?i)(key|token|secret|password|credentials?)$")
_INSTRUCTION_FILE = re.compile(r"\b(?:AGENTS|CLAUDE|GEMINI|QWEN|CONVENTIONS)\.md\b")
_SHORTEST_TELLING_LINE = 20
_PROMPT_SUFFIXES = (".md", ".txt", ".yaml", ".yml", ".toml", ".j2", ".jinja", ".prompt")


def refresh(spec: AgentSpec, path: Path, old: Any, context: LoadContext) -> None:
    """Saves the snapshot at `path`, unless the agent sends what it sent. `old` is the snapshot so far, or None."""
    masker = _masker(context)
    new = capture(spec, context, masker)
    if old is not None:
        new = _without_noise(old, new, spec, context)
    if new == old and path.is_file():
        return
    save(path, json.dumps(new, indent=2, ensure_ascii=False) + "\n")
    notes = context.problems.notes
    notes.append(f"Saved what the agent sends to {display_path(path)}. Commit it.")
    root = root_of(context.path)
    if old is None or _outline(old, root) != _outline(new, root):
        notes.append(f"{_contents(new, root)} {masker.summary} Read it before you commit it.")


def capture(spec: AgentSpec, context: LoadContext, masker: Masker | None = None) -> Json:
    """The content of a snapshot, with nothing private in it."""
    masker = masker or _masker(context)
    if spec.file:
        path, body = _saved_request(context.resolve(spec.file), context)
        return _masked(snapshot_of(body, path=path, words=spec.ask).as_json(), masker)
    root = root_of(context.path)
    request, refused_hosts = run_program(spec, root, environment_without_keys(context), _masker(context))
    if refused_hosts:
        context.problems.notes.append(
            f"The agent was refused access to {listing(refused_hosts)}. If it gets tools there, list that under allow."
        )
    # A program that takes no words may have a question of its own, which each case then replaces.
    words = PROBE if takes_ask(spec) or PROBE in json.dumps(request.body) else spec.ask
    snapshot = snapshot_of(request.body, path=request.path, words=words).as_json()
    return _masked(map_texts(snapshot, lambda text: without_local_paths(text, root)), masker)


def _masked(snapshot: Json, masker: Masker) -> Json:
    # Not by key, since in a schema `password` only names an argument.
    masked: Json = map_texts(snapshot | {"messages": masker.value(snapshot["messages"])}, masker.text)
    return masked


def _saved_request(path: Path, context: LoadContext) -> tuple[str, Json]:
    """Its address, if that was saved with it, and its body."""
    saved = yaml_json.parse_json(context.files.text(path), Location(path))
    for body in (saved, at(saved, "request"), at(saved, "body")):
        if is_request(body):
            return text_of(saved.get("path") or saved.get("url")), body
    raise InputError(
        f"{display_path(path)} is not a request to a model: it has no messages, input or contents. Save the JSON body "
        "that the agent sends. A file of tools alone goes under tools."
    )


def _masker(context: LoadContext) -> Masker:
    names = [name for name in os.environ if _SECRET_VARIABLE.search(name)]
    return Masker(secrets=secret_values(secret_variables([*names, *context.key_variables])), is_source_text=True)


def _without_noise(old: Any, new: Json, spec: AgentSpec, context: LoadContext) -> Any:
    """`new`, with the old text wherever it differs only as any two starts do."""

    @cache
    def sources() -> list[str]:
        return list(read_source_files(root_of(context.path), other_suffixes=_PROMPT_SUFFIXES).texts.values())

    def is_in_source(text: str) -> bool:
        return any(text in source for source in sources())

    steady = keep_steady(old, new, new, is_in_source=is_in_source)
    if steady == old or not spec.command:
        return steady
    return keep_steady(old, new, capture(spec, context), is_in_source=is_in_source)


def _outline(snapshot: Any, root: Path) -> list[str]:
    """Changes when the snapshot takes in another message or file, and not when one is edited."""
    texts = [text_of(at(message, "text")) for message in listed(at(snapshot, "messages"))]
    files = _quoted_files("\n".join([text_of(at(snapshot, "system")), *texts]), root)
    return [text[:20] for text in texts] + files


def _contents(snapshot: Json, root: Path) -> str:
    """A sentence on what the snapshot holds, since it gets committed."""
    parts = []
    if snapshot["system"]:
        parts.append(f"a system prompt of {count(len(snapshot['system']), 'character')}")
    texts = [message["text"] for message in snapshot["messages"] if message["text"] not in (ASK_MARK, "")]
    for text in texts[:4]:
        parts.append(f'a message of {count(len(text), "character")} ("{excerpt(text, 40)}")')
    if len(texts) > 4:
        parts.append(count(len(texts) - 4, "more message"))
    sentence = f"It holds {listing([*parts, 'the tools'], most=9)}."
    if files := _instruction_files("\n".join([snapshot["system"], *texts]), root):
        sentence += f" They seem to include the text of {listing(files)}."
    return sentence


def _instruction_files(text: str, root: Path) -> list[str]:
    """The well-known files that the text names, and the project's own that it quotes."""
    return list(dict.fromkeys(_INSTRUCTION_FILE.findall(text) + _quoted_files(text, root)))


def _quoted_files(text: str, root: Path) -> list[str]:
    names = []
    for path in sorted(filter(Path.is_file, root.glob("*.md"))):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        if any(len(line) >= _SHORTEST_TELLING_LINE and line in text for line in lines[:50]):
            names.append(path.name)
    return names
