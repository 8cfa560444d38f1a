"""What the HTML page shows, as compact data. Texts and tools are stored once, and named by their index."""

import json
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from toolselect.core.case import Case
from toolselect.core.json_values import Json
from toolselect.core.matchers import as_written
from toolselect.core.suite import PLAIN, Suite
from toolselect.core.tools import Tool
from toolselect.jobs.compare.result import Comparison
from toolselect.reports.formats.transcript import later_turn_lines, lead_in_lines, reply_lines
from toolselect.reports.prose.document import Report
from toolselect.reports.prose.tables import score_cell
from toolselect.scoring.answer import Answer
from toolselect.scoring.steps import StepsOutcome
from toolselect.scoring.tallies import CellScore, Tally
from toolselect.suite.descriptions import description_location
from toolselect.wording import printable

# The page's words for the sides of a report. The one side of a run has no name.
_SIDE_LABELS = {"": "", "base": "before", "head": "after"}

_Key = TypeVar("_Key", bound=Hashable)


class _Index(dict[_Key, int]):
    """Numbers its keys from 0, in the order in which they are first looked up."""

    def __missing__(self, key: _Key) -> int:
        self[key] = len(self)
        return self[key]


class ChartRow(NamedTuple):
    """One line of the chart of scores."""

    model: str
    label: str
    score: str
    tally: Tally
    is_reference: bool
    """Drawn hollow: the plain condition of a run, or the base of a comparison."""


def chart_rows(report: Report) -> list[ChartRow]:
    """One row a tally. In a comparison, each of the head's follows its counterpart in the base."""
    rows: list[ChartRow] = []
    for part in _parts(report):
        rows_by_position: dict[int, list[ChartRow]] = {}
        for side, scores in part.sides.items():
            for position, tally in enumerate(scores.tallies):
                rows_by_position.setdefault(position, []).append(_chart_row(tally, side))
        rows += chain.from_iterable(rows_by_position.values())
    return rows


def _parts(report: Report) -> Sequence[Report]:
    """A comparison of several candidates is drawn as one comparison after another."""
    return report.parts if isinstance(report, Comparison) else [report]


def _chart_row(tally: Tally, side: str) -> ChartRow:
    if side:
        label = f"{tally.condition}, {_SIDE_LABELS[side]}"
        is_reference = side == "base"
    else:
        label = tally.condition
        is_reference = tally.condition == PLAIN
    return ChartRow(
        model=printable(tally.model),
        label=printable(label),
        score=score_cell(tally),
        tally=tally,
        is_reference=is_reference,
    )


class _Column(NamedTuple):
    """A column of the grid of cases. Columns sort in the order in which the page shows them."""

    slot: int
    """The number of the model and condition within their side. A column before and one after share it."""
    side_number: int
    side: str
    model: str
    condition: str


def page_data(report: Report) -> Json:
    """What page.js reads to draw the grid, the confusion matrix and the details of a cell."""
    cells = _cells_with_columns(report)
    columns = sorted({column for _, column in cells})
    column_numbers = {column: number for number, column in enumerate(columns)}
    case_numbers = {case.id: number for number, case in enumerate(report.suite.cases)}

    texts: _Index[str] = _Index()
    tools: _Index[Tool] = _Index()
    cell_rows = []
    for cell, column in cells:
        contents = _cell_contents(cell, texts, tools)
        cell_rows.append({"case": case_numbers[cell.case.id], **contents, "column": column_numbers[column]})

    return {
        "cases": [_case_row(case) for case in report.suite.cases],
        "columns": [_column_row(column) for column in columns],
        "cells": cell_rows,
        "tools": [_tool_row(tool, report.suite) for tool in tools],
        "texts": [printable(text) for text in texts],
    }


def _cells_with_columns(report: Report) -> list[tuple[CellScore, _Column]]:
    cells: list[tuple[CellScore, _Column]] = []
    for part in _parts(report):
        first_slot = 1 + max((column.slot for _, column in cells), default=-1)
        for side_number, (side, scores) in enumerate(part.sides.items()):
            columns: dict[tuple[str, str], _Column] = {}
            for cell in scores.cells:
                key = (cell.model, cell.condition)
                if key not in columns:
                    columns[key] = _Column(
                        slot=first_slot + len(columns),
                        side_number=side_number,
                        side=side,
                        model=cell.model,
                        condition=cell.condition,
                    )
                cells.append((cell, columns[key]))
    return cells


def _column_row(column: _Column) -> Json:
    return {
        "model": printable(column.model),
        "condition": column.condition,
        "side": _SIDE_LABELS[column.side],
        "slot": column.slot,
    }


def _cell_contents(cell: CellScore, texts: _Index[str], tools: _Index[Tool]) -> Json:
    case = cell.case
    offered = _offered_tools(cell)
    return {
        "score": cell.score,
        "unanswered": cell.unanswered,
        "wanted": texts[case.wanted_jobs],
        "labels": texts[_labels_text(case)],
        "expected": [tools[offered[name]] for name in case.expected if name in offered],
        "system": texts[case.system],
        "context": texts[case.context.written],
        "tools": [tools[offered[name]] for name in _labelled_or_picked(cell) if name in offered],
        "answers": [_answer_row(answer, texts) for answer in cell.answers],
    }


def _labels_text(case: Case) -> str:
    """All that the case asks for."""
    text = " or ".join(label.written for label in case.labels if label.expected)
    if case.never:
        text += f"; never {', '.join(sorted(case.never))}"
    if case.steps and case.steps.says:
        text += f"; says {as_written(case.steps.says)}"
    return text


def _offered_tools(cell: CellScore) -> dict[str, Tool]:
    if cell.answers:
        return cell.answers[0].toolset.by_name
    return {tool.name: tool for tool in cell.case.tools_and_distractors}


def _labelled_or_picked(cell: CellScore) -> list[str]:
    names = [label.tool for label in cell.case.call_labels]
    for answer in cell.answers:
        if answer.picked:
            names.append(answer.picked)
    return list(dict.fromkeys(names))


def _answer_row(answer: Answer, texts: _Index[str]) -> list[float]:
    """A list and not an object, because keys would be most of a large page."""
    lines = lead_in_lines(answer) + reply_lines(answer.reply)
    for violation in answer.argument_problems:
        lines.append(f"! {violation}")
    lines += later_turn_lines(answer)

    pick = texts[str(answer.job)]
    outcome = texts[_outcome_text(answer)]
    transcript = texts["\n".join(lines)]
    row = [answer.repeat, pick, outcome, answer.credit, transcript]
    if answer.case.wordings:
        row.append(answer.case.wording_of(answer.repeat))
    return row


def _outcome_text(answer: Answer) -> str:
    text = answer.outcome.replace("_", " ")
    if answer.attempt and answer.attempt.end is StepsOutcome.MISREPORTED:
        text += ", then misreported"
    return text


def _case_row(case: Case) -> Json:
    turns: list[tuple[str, str]] = []
    # The page draws wordings by itself, each with its score.
    messages = case.messages[:-1] if case.wordings else case.messages
    for message in messages:
        if message.text:
            turns.append((message.role, printable(message.text)))
        for call in message.calls:
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            turns.append(("call", printable(f"{call.name}({arguments})")))
            turns.append(("result", printable(call.result.text)))
    return {
        "id": printable(case.id),
        "ask": printable(case.ask),
        "wordings": [printable(wording) for wording in case.wordings],
        "turns": turns,
        "tags": case.tags,
        "note": case.note,
    }


def _tool_row(tool: Tool, suite: Suite) -> Json:
    return {
        "name": printable(tool.name),
        "description": printable(tool.description.replace("\r", "")),
        "place": description_location(tool, suite).under(suite.root),
        "readOnly": tool.read_only,
    }
