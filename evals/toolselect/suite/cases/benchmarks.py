"""Reads the rows of two public data sets as cases: BFCL and FunctionChat."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from toolselect.core.json_schema import walk
from toolselect.core.json_values import Json, at, text_of
from toolselect.core.labels import NO_TOOL
from toolselect.core.location import Location, display_path
from toolselect.errors import InputError
from toolselect.suite.context import LoadContext
from toolselect.suite.parsing import yaml_json
from toolselect.suite.parsing.located import as_list
from toolselect.wording import excerpt

# What indexing and unpacking raise when a row has another shape.
_WRONG_SHAPE = (KeyError, TypeError, ValueError, AttributeError)
# And JavaScript's. Python's names are understood in every schema.
_JAVA_TYPES = (
    dict.fromkeys(["byte", "short", "int", "long", "bigint"], "integer")
    | dict.fromkeys(["arraylist", "list", "set", "queue", "stack"], "array")
    | dict.fromkeys(["hashmap", "hashtable", "map"], "object")
    | {"double": "number", "char": "string"}
)


class BfclAnswers:
    """The file in which BFCL keeps the right calls for a file of questions. It is read only when needed."""

    def __init__(self, questions: Path, answers_file: str | None, context: LoadContext) -> None:
        if answers_file:
            self.path = context.resolve(answers_file)
        else:
            self.path = questions.parent / "possible_answer" / questions.name
        self._files = context.files

    @cached_property
    def tools_by_id(self) -> dict[str, list[str]]:
        if not self._files.exists(self.path):
            return {}
        tools_by_id = {}
        for row, _ in yaml_json.json_lines(self._files.text(self.path), self.path):
            names: list[str] = []
            for call in row["ground_truth"]:
                names.extend(call)  # A call is {tool: arguments}.
            tools_by_id[row["id"]] = names
        return tools_by_id


def is_bfcl(row: Json) -> bool:
    return "question" in row and ("function" in row or "involved_classes" in row)


def from_bfcl(row: Json, location: Location, answers: BfclAnswers) -> Json:
    """The case for one row."""
    if "function" not in row:
        raise InputError(
            "This is one of BFCL's multi-turn files, whose tools must be executed. Use a single-turn category.",
            location=location,
        )
    try:
        (messages,) = row["question"]
        expected = _bfcl_expect(row, answers)
        _standardize_java_types(row["function"])
        system_prompts, history = _split_off_system(messages, location)
    except _WRONG_SHAPE as error:
        raise InputError(
            "This row or its answer is not in BFCL's single-turn form. Use a single-turn category.", location=location
        ) from error
    if not expected:
        raise InputError(
            f"{display_path(answers.path)} has no answer for {row['id']}. Name the file under answers.",
            location=location,
        )
    case = {"id": row["id"], "history": history, "tools": row["function"], "expect": expected}
    if system_prompts:
        case["system"] = "\n\n".join(system_prompts)
    return case


def _bfcl_expect(row: Json, answers: BfclAnswers) -> Json | list[str]:
    if "irrelevance" in row["id"]:
        return [NO_TOOL]
    if "relevance" in row["id"]:
        return list(dict.fromkeys(function["name"] for function in row["function"]))
    names = answers.tools_by_id.get(row["id"], [])
    return {"all": names} if len(names) > 1 else names


def _standardize_java_types(functions: Any) -> None:
    for function in as_list(functions):
        parameters = at(function, "parameters")
        if isinstance(parameters, dict):
            for _, schema in walk(parameters):
                name = text_of(schema.get("type")).lower()
                if name in _JAVA_TYPES:
                    schema["type"] = _JAVA_TYPES[name]


def _split_off_system(messages: list[Json], location: Location) -> tuple[list[str], list[Json]]:
    system_prompts = []
    history = []
    for message in messages:
        role = message["role"]
        content = message["content"]
        if role not in ("system", "user", "assistant"):
            problem = f"A message's role is {excerpt(json.dumps(role), 60)}. Make it system, user or assistant."
            raise InputError(problem, location=location)
        if role != "system":
            history.append({role: content})
        elif isinstance(content, str):
            system_prompts.append(str(content))
        else:
            raise InputError("The content of a system message must be text. Write the prompt there.", location=location)
    return system_prompts, history


def is_functionchat(row: Json) -> bool:
    return "function_name" in row and "query" in row and "tools" in row


def from_functionchat(row: Json, location: Location) -> list[Json]:
    """A case for each query of one row."""
    try:
        return _functionchat_cases(row)
    except _WRONG_SHAPE as error:
        raise InputError(
            "This row is not in FunctionChat's single-call form. Use that file.", location=location
        ) from error


def _functionchat_cases(row: Json) -> list[Json]:
    """The tool list `exact` holds the real tool. Each other list becomes a set of distractors."""
    expected = row["function_name"]
    tool_lists = {item["type"]: item["content"] for item in row["tools"]}
    real_tools = tool_lists.pop("exact")
    distractors = {}
    for name, tools in tool_lists.items():
        if not isinstance(name, str):
            raise TypeError("the type of a tool list is its name")
        distractors[name] = [tool for tool in tools if tool["function"]["name"] != expected]
    cases = []
    for query in row["query"]:
        case = {
            "id": f"{expected}-{query['serial_num']}",
            "ask": query["content"],
            "expect": expected,
            "tools": real_tools,
            "distractors": distractors,
        }
        cases.append(case)
    return cases
