"""What the HTML page shows, as compact data. Texts and tools are stored once, and named by their index."""

import json
from collections.abc import Hashable
from typing import NamedTuple

from toolselect.core.case import Case
from toolselect.core.json_values import Json
from toolselect.core.suite import PLAIN
from toolselect.core.tools import Tool
from toolselect.jobs.run.result import RunResult
from toolselect.reports.formats.transcript import later_turns, said
from toolselect.reports.prose import phrases
from toolselect.reports.prose.document import Report
from toolselect.scoring.tallies import CellScore, Scores, Tally
from toolselect.wording import printable


class ChartRow(NamedTuple):
    model: str
    label: str
    score: str
    tally: Tally
    is_reference: bool
    """Drawn hollow: the plain condition of a run, or the base of a comparison."""


def _sides(report: Report) -> dict[str, Scores]:
    return {"": report} if isinstance(report, RunResult) else {"before": report.base, "after": report.head}


def chart_rows(report: Report) -> list[ChartRow]:
    placed = [(index, side, t) for side, scores in _sides(report).items() for index, t in enumerate(scores.tallies)]
    return [
        ChartRow(
            printable(tally.model),
            printable(f"{tally.condition}, {side}" if side else tally.condition),
            phrases.score_cell(tally),
            tally,
            side == "before" or (not side and tally.condition == PLAIN),
        )
        for _, side, tally in sorted(placed, key=lambda entry: entry[0])
    ]


class _Index(dict[Hashable, int]):
    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


def page_data(report: Report) -> Json:
    texts, tools = _Index(), _Index()
    cases = {case.id: index for index, case in enumerate(report.suite.cases)}
    columns: dict[tuple[int, int], Json] = {}
    cells = []
    for order, (side, scores) in enumerate(_sides(report).items()):
        slots = _Index()
        for marks in scores.cells:
            slot = slots[marks.model, marks.condition]
            columns[slot, order] = {"model": printable(marks.model), "condition": marks.condition, "side": side}
            cells.append(((slot, order), {"case": cases[marks.case.id], **_cell(marks, texts, tools)}))
    positions = {key: index for index, key in enumerate(sorted(columns))}
    return {
        "cases": [_case(case) for case in report.suite.cases],
        "columns": [columns[key] | {"slot": key[0]} for key in positions],
        "cells": [cell | {"column": positions[key]} for key, cell in cells],
        "tools": [_tool(tool, report) for tool in tools if isinstance(tool, Tool)],
        "texts": [printable(str(text)) for text in texts],
    }


def _cell(marks: CellScore, texts: _Index, tools: _Index) -> Json:
    case = marks.case
    offered = marks.answers[0].toolset.by_name if marks.answers else {tool.name: tool for tool in case.tools}
    named = [*(label.tool for label in case.labels), *(answer.picked for answer in marks.answers)]
    return {
        "score": marks.score,
        "unanswered": marks.unanswered,
        "wanted": texts[case.wanted],
        "expected": [tools[offered[name]] for name in case.expected if name in offered],
        "system": texts[case.system],
        "tools": [tools[offered[name]] for name in dict.fromkeys(named) if name in offered],
        "answers": [
            [
                *(answer.repeat, texts[answer.choice], texts[answer.outcome.replace("_", " ")], answer.credit),
                texts[
                    "\n".join(
                        [*said(answer.reply), *(f"! {p}" for p in answer.argument_problems), *later_turns(answer)]
                    )
                ],
            ]
            for answer in marks.answers
        ],
    }


def _case(case: Case) -> Json:
    turns = []
    for message in case.messages:
        turns += [(message.role, message.text)] if message.text else []
        for call in message.calls:
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            turns += [("call", f"{call.name}({arguments})"), ("result", call.result.text)]
    turns = [(role, printable(text)) for role, text in turns]
    return {"id": printable(case.id), "ask": printable(case.ask), "turns": turns, "tags": case.tags, "note": case.note}


def _tool(tool: Tool, report: Report) -> Json:
    return {
        "name": printable(tool.name),
        "description": printable(tool.description.replace("\r", "")),
        "place": tool.location.under(report.suite.root),
        "readOnly": tool.read_only,
    }
