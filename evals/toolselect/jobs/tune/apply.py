"""Writes proved rewrites where the descriptions live. They were proved together, so it writes all of them or none."""

import io
from functools import cache, partial
from pathlib import Path

from msgspec import Struct

from toolselect.core.location import display_path
from toolselect.core.suite import Suite
from toolselect.core.tools import Tools
from toolselect.errors import InputError
from toolselect.files.atomic_write import save_edits
from toolselect.files.disk import Files
from toolselect.files.literals import find_argument_docs
from toolselect.jobs.tune.targets import Rewrites, Target, rewritten, rewritten_prompt
from toolselect.jobs.tune.text_edits import could_run_as_code, edits_in, source_edit
from toolselect.recordings.keys import tool_blob
from toolselect.suite.descriptions import Descriptions, description_location
from toolselect.suite.load import load_suite


class Applied(Struct, frozen=True, kw_only=True):
    """The files that were changed, or else why none was."""

    files: tuple[Path, ...] = ()
    obstacle: str | None = None


class _Obstacle(Exception):
    pass


class _Edited(Files):
    """The disk as it would be, so that an edit can be checked before it is written."""

    def __init__(self, texts: dict[Path, str]) -> None:
        self._texts = texts

    def open(self, path: Path) -> io.BufferedIOBase:
        return io.BytesIO(self._texts[path].encode()) if path in self._texts else super().open(path)


def apply_rewrites(suite: Suite, rewrites: Rewrites) -> Applied:
    snapshots = {path.name for path in suite.snapshots}
    in_files: dict[Target, str] = {}
    in_code: dict[Target, str] = {}
    of_agent: dict[Target, str] = {}
    for target, text in rewrites.items():
        if target.is_an_agents_skill:
            of_agent[target] = text
        elif target.tool.location.file.name in snapshots:
            in_code[target] = text
        else:
            in_files[target] = text
    try:
        texts = _edit_files(suite, in_files) | _edit_code(suite, in_code) | _edit_agents_skills(suite, of_agent)
        _write_or_restore(suite, texts, rewrites, sync=bool(in_code or of_agent))
    except _Obstacle as obstacle:
        return Applied(obstacle=str(obstacle))
    return Applied(files=tuple(texts))


def _edit_files(suite: Suite, rewrites: Rewrites) -> dict[Path, str]:
    texts: dict[Path, str] = {}
    done: dict[Target, str] = {}
    for target, new in rewrites.items():
        path = target.tool.location.file
        done[target] = new
        text = texts.get(path) or path.read_bytes().decode()
        for edited in edits_in(path, text, target.original, new):
            if _would_offer(suite, texts | {path: edited}, done):
                texts[path] = edited
                break
        else:
            raise _not_replaceable(target, path)
    return texts


def _edit_agents_skills(suite: Suite, rewrites: Rewrites) -> dict[Path, str]:
    texts = {}
    for target, new in rewrites.items():
        path = description_location(target.tool, suite).file
        edits = list(edits_in(path, path.read_bytes().decode(), target.original, new))
        if not edits:
            raise _not_replaceable(target, path)
        # The last spelling is the one in quotes, which is always safe.
        texts[path] = edits[-1]
    return texts


def _not_replaceable(target: Target, path: Path) -> _Obstacle:
    return _Obstacle(f"{target.name} has no description in {display_path(path)} that can be replaced alone")


def _would_offer(suite: Suite, texts: dict[Path, str], rewrites: Rewrites) -> bool:
    try:
        return _content(load_suite(suite.path, _Edited(texts)), {}) == _content(suite, rewrites)
    except InputError:
        return False


def _edit_code(suite: Suite, rewrites: Rewrites) -> dict[Path, str]:
    descriptions = Descriptions(suite)
    places = []
    for target, new in rewrites.items():
        found = descriptions.occurrences(target.original)
        if target.parameter:
            found += find_argument_docs(target.parameter, target.original, descriptions.sources.texts)
        if len(found) != 1 or not descriptions.sources.is_complete:
            raise _Obstacle(f"the description of {target.name} was not found exactly once in your code")
        if could_run_as_code(descriptions.sources.texts[found[0].file], found[0], new):
            raise _Obstacle(f"the new description of {target.name} cannot be quoted safely in that kind of string")
        places.append((found[0], new))
    texts: dict[Path, str] = {}
    # From the end, so that the earlier offsets stay right.
    for place, new in sorted(places, key=lambda item: -item[0].start):
        texts[place.file] = source_edit(texts.get(place.file) or descriptions.sources.texts[place.file], place, new)
    return texts


def _write_or_restore(suite: Suite, texts: dict[Path, str], rewrites: Rewrites, *, sync: bool) -> None:
    originals = {path: path.read_bytes() for path in (*texts, *filter(Path.is_file, suite.snapshots))}
    try:
        save_edits(texts)
        _require_offered(suite, rewrites, sync=sync)
    except BaseException:
        save_edits({path: content for path, content in originals.items() if path.read_bytes() != content})
        raise


def _require_offered(suite: Suite, rewrites: Rewrites, *, sync: bool) -> None:
    try:
        edited = load_suite(suite.path, sync=sync)
    except InputError as error:
        raise _Obstacle(f"the edited suite did not load, so its files were restored ({error})") from error
    if _content(edited, {}) == _content(suite, rewrites):
        return
    offered_ids = {tool_blob(tool).id for tool in edited.tools}
    if any(tool_blob(target.tool).id in offered_ids for target in rewrites):
        raise _Obstacle(
            "the server still offered the old text after the edit, so the files were restored. It must be rebuilt or "
            "installed again first: make the edits, rebuild it, and run toolselect compare --live"
        )
    raise _Obstacle("the edited suite did not offer exactly what was proved, so its files were restored")


def _content(suite: Suite, rewrites: Rewrites) -> list[object]:
    """What it would send with these rewrites. A YAML alias or a constant may carry an edit to any part of that."""

    @cache
    def ids(tools: Tools) -> list[str]:
        return [tool_blob(tool).id for tool in tools]

    edited = cache(partial(rewritten, rewrites=rewrites))
    content: list[object] = [ids(edited(suite.tools))]
    for case in suite.cases:
        distractors = list(map(ids, case.distractors.values()))
        system = rewritten_prompt(case.system, rewrites)
        content.append((system, case.conversations, ids(edited(case.tools)), distractors))
    return content
