"""What the HTML page shows, as compact data for page/data.js.

Whatever cells share is stored once, in a table, and named by its number there. Texts are stored as they are, and the
page spells out their unprintable characters.
"""

import json
from typing import Any

from toolselect.core.case import Case
from toolselect.core.json_values import Json
from toolselect.core.suite import Suite
from toolselect.core.tools import Tool, Tools, Toolset
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.formats.html.cases import Marking, history_of, marking_of
from toolselect.reports.formats.html.columns import Column
from toolselect.reports.formats.html.findings import Finding, findings_by_case
from toolselect.reports.formats.html.index import Index
from toolselect.reports.formats.html.replies import ShownAnswer, shown_answer
from toolselect.reports.formats.html.requests import WORDS_MARK, Requests
from toolselect.reports.prose.document import Report
from toolselect.scoring.answer import Answer
from toolselect.scoring.tallies import CellScore
from toolselect.suite.descriptions import description_location
from toolselect.wording import UNPRINTABLE


def page_data(report: Report, columns: list[Column]) -> Json:
    tables = _Tables(report.suite)
    findings = findings_by_case(report)
    cases = [tables.case_row(case, findings.get(case.id, [])) for case in report.suite.cases]
    column_rows = [tables.column_row(column, columns) for column in columns]
    edits = report.edits if isinstance(report, Comparison) else []
    return {
        "cases": cases,
        "columns": column_rows,
        "edits": [{"subject": edit.subject, "what": edit.what, "words": edit.words} for edit in edits],
        "unprintable": UNPRINTABLE.pattern,
        "wordsMark": WORDS_MARK,
    } | tables.shared()


class _Tables:
    """Makes the rows of cases and cells, and gathers what they share."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._case_numbers = {case.id: number for number, case in enumerate(suite.cases)}
        self._requests = Requests(shuffled=suite.shuffled)
        self._answers: Index[ShownAnswer] = Index()
        self._findings: Index[Finding] = Index()
        self._markings: Index[Marking] = Index()
        self._texts: Index[str] = Index()
        self._tool_lists: Index[Tools] = Index()
        self._settings: Index[tuple[int, ...]] = Index()
        self._known_settings: dict[tuple[Case, str], int] = {}

    def case_row(self, case: Case, findings: list[Finding]) -> Json:
        row = {
            "id": case.id,
            "asks": case.asks,
            "history": history_of(case),
            "endsInHistory": case.messages[-1].role != "user",
            "tags": case.tags,
            "note": case.note,
            "findings": [self._findings[finding] for finding in findings],
        }
        return {key: value for key, value in row.items() if value}

    def column_row(self, column: Column, columns: list[Column]) -> Json:
        return {
            "model": column.model.name,
            "condition": column.tally.condition,
            "side": column.side,
            "base": columns.index(column.base) if column.base else None,
            "cells": [self._cell_row(cell, column) for cell in column.cells.values()],
            "draws": self._draw_rows(column),
        }

    def _cell_row(self, cell: CellScore, column: Column) -> list[Any]:
        """A list and not an object, because keys would be most of a large page."""
        repeats = len(cell.answers) + cell.unanswered
        answers: list[int | None] = [None] * repeats
        for answer in cell.answers:
            answers[answer.repeat - 1] = self._answers[shown_answer(answer)]
        requests = self._requests.of_draws(cell.case, column.model, cell.condition, repeats)
        return [self._case_numbers[cell.case.id], self._setting(cell.case, cell.condition), answers, requests]

    def _draw_rows(self, column: Column) -> list[Json]:
        rows = []
        for draws in column.draws:
            case = self._case_numbers[draws.case]
            rows.append({"case": case, "base": self._numbers(draws.base), "head": self._numbers(draws.head)})
        return rows

    def _numbers(self, answers: list[Answer]) -> list[int]:
        return [self._answers[shown_answer(answer)] for answer in answers]

    def _setting(self, case: Case, condition: str) -> int:
        """What a cell has of its case as its own side asks it."""
        if (case, condition) not in self._known_settings:
            self._known_settings[case, condition] = self._settings[
                self._markings[marking_of(case)],
                self._texts[case.system],
                self._texts[case.context.written],
                self._tool_lists[case.tools],
                self._tool_lists[case.distractors.get(condition, ())],
            ]
        return self._known_settings[case, condition]

    def shared(self) -> Json:
        tools: Index[Tool] = Index()
        tool_lists = []
        for listed in self._tool_lists:
            instructions = self._texts[Toolset(listed).instructions]
            tool_lists.append({"tools": [tools[tool] for tool in listed], "instructions": instructions})
        involved = {name for answer in self._answers for name in answer.tools}
        involved.update(name for marking in self._markings for name, _ in marking.roles)
        tool_rows = [self._tool_row(tool, is_involved=tool.name in involved) for tool in tools]
        return {
            "answers": list(self._answers),
            "findings": list(self._findings),
            "markings": list(self._markings),
            "settings": list(self._settings),
            "toolLists": tool_lists,
            "tools": tool_rows,
            "requests": list(self._requests.requests),
            "pieces": list(self._requests.pieces),
            "texts": list(self._texts),
        }

    def _tool_row(self, tool: Tool, *, is_involved: bool) -> Json:
        # To find a description in the user's code takes time.
        location = description_location(tool, self._suite) if is_involved else tool.location
        parameters = "" if tool.skill else json.dumps(tool.parameters, ensure_ascii=False, separators=(",", ":"))
        return {
            "name": tool.name,
            "description": self._texts[tool.description],
            "parameters": self._texts[parameters],
            "place": location.under(self._suite.root),
            "traits": _traits(tool),
        }


def _traits(tool: Tool) -> list[str]:
    traits = []
    if not tool.read_only and not tool.skill:
        traits.append("has side effects")
    if tool.deferred:
        traits.append("hidden until a search finds it")
    return traits
