"""Checks the ids that cases are given, and derives the rest.

Users name derived ids on the command line and `compare` pairs cases by them, so what is hashed must never change.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from toolselect.core.case import Case
from toolselect.core.location import Location
from toolselect.suite.parsing.located import Entry, is_blank
from toolselect.suite.parsing.problems import Problems


def check_repeated_ids(entries: Sequence[Entry], problems: Problems) -> None:
    first_locations: dict[str, Location] = {}
    for entry in entries:
        case_id = _written_id(entry)
        if case_id in first_locations:
            problem = f"The id {case_id} is repeated (first at {first_locations[case_id]}). Give each case its own."
            problems.add(entry.locate("id"), problem)
        elif case_id:
            first_locations[case_id] = entry.location


def _written_id(entry: Entry) -> str:
    value = entry.raw.get("id")
    if is_blank(value) or not isinstance(value, str | int | float):
        return ""
    return str(value).strip()


def with_derived_ids(cases: list[Case]) -> tuple[Case, ...]:
    """The same cases, each with an id. Only those that no hash tells apart are numbered by their position."""
    taken = {case.id for case in cases}
    last_numbers: dict[str, int] = {}
    renamed = {}
    for case, stem in _hashed_ids([case for case in cases if not case.id]).items():
        case_id = stem
        while case_id in taken:
            last_numbers[stem] = last_numbers.get(stem, 1) + 1
            case_id = f"{stem}-{last_numbers[stem]}"
        taken.add(case_id)
        renamed[case] = replace(case, id=case_id, has_derived_id=True)
    return tuple(renamed.get(case, case) for case in cases)


def _hashed_ids(cases: list[Case]) -> dict[Case, str]:
    """An id from each conversation. Cases that share one are told apart by their labels and tools."""
    ids = {case: _hashed_id(case, identity=_conversation(case)) for case in cases}
    uses = Counter(ids.values())
    for case in cases:
        if uses[ids[case]] > 1:
            tool_names = [tool.name for tool in case.tools]
            ids[case] = _hashed_id(case, identity=(_conversation(case), case.expected, tool_names))
    return ids


def _conversation(case: Case) -> list[tuple[str, list[str]]]:
    turns = []
    for message in case.messages:
        calls = [call.name + call.result.text for call in message.calls]
        turns.append((message.text, calls))
    return turns


def _hashed_id(case: Case, *, identity: object) -> str:
    """The first words of the ask and a short hash, as in `where-is-my-order-3f2a`."""
    words = re.findall(r"[^\W_]+", case.ask[:200].lower())
    slug = "-".join(words[:5])[:40].strip("-") or "case"
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()
    return f"{slug}-{digest[:4]}"
