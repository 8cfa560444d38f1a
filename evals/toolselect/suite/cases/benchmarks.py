"""Reads the rows of two public data sets as cases: BFCL and FunctionChat."""

from functools import cached_property
from pathlib import Path

from toolselect.core.case import NO_TOOL
from toolselect.core.json_values import Json
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.parsing import yaml_json

_WRONG_SHAPE = (KeyError, TypeError, ValueError, AttributeError)


class BfclAnswers:
    def __init__(self, questions: Path, named: str | None, context: LoadContext) -> None:
        self.path = context.resolve(named) if named else questions.parent / "possible_answer" / questions.name
        self._files = context.files

    @cached_property
    def by_id(self) -> dict[str, list[str]]:
        if not self._files.exists(self.path):
            return {}
        rows = yaml_json.json_lines(self._files.text(self.path), self.path)
        return {row["id"]: list({name: None for call in row["ground_truth"] for name in call}) for row, _ in rows}


def from_bfcl(row: Json, location: Location, answers: BfclAnswers) -> Json:
    try:
        (turn,) = row["question"]
        expected = NO_TOOL if "irrelevance" in row["id"] else answers.by_id.get(row["id"])
        system = [message["content"] for message in turn if message["role"] == "system"]
        history = [{message["role"]: message["content"]} for message in turn if message["role"] != "system"]
    except _WRONG_SHAPE as error:
        raise InputError(
            f"{location}: This row or its answer is not in BFCL's single-turn form. Use a single-turn category."
        ) from error
    if not expected:
        raise InputError(
            f"{location}: {display_path(answers.path)} has no answer for {row['id']}. Name the file under answers."
        )
    case = {"id": row["id"], "history": history, "tools": row["function"], "expect": expected}
    return case | {"system": "\n\n".join(map(str, system))} if system else case


def from_functionchat(row: Json, location: Location) -> list[Json]:
    """The list `exact` holds the real tool. Each other list becomes a set of distractors."""
    try:
        lists = {item["type"]: item["content"] for item in row["tools"]}
        real, name = lists.pop("exact"), row["function_name"]
        sets = {kind: [tool for tool in tools if tool["function"]["name"] != name] for kind, tools in lists.items()}
        shared = {"expect": name, "tools": real, "distractors": sets}
        return [{"id": f"{name}-{query['serial_num']}", "ask": query["content"], **shared} for query in row["query"]]
    except _WRONG_SHAPE as error:
        raise InputError(f"{location}: This row is not in FunctionChat's single-call form. Use that file.") from error
