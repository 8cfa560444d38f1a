"""An answer as the page shows it: how it was scored, and what was said in each turn."""

from collections.abc import Iterable
from typing import NamedTuple

from toolselect.core.messages import ToolResult
from toolselect.providers.reply import Reply
from toolselect.reports.formats.transcript import call_text
from toolselect.scoring.answer import Answer
from toolselect.scoring.searching import SearchMiss, search_misses

Said = tuple[str, str]
"""A label, such as `call`, and its text."""


class ShownAnswer(NamedTuple):
    """Equal for two answers that read the same, so that the page stores them once. data.js reads it by position."""

    pick: str
    outcome: str
    credit: float
    end: str
    """How its attempt ended. Empty without steps."""
    search_failure: str
    version: str
    tools: tuple[str, ...]
    """The names in its calls, from the pick on."""
    turns: tuple[tuple[Said, ...], ...]


def shown_answer(answer: Answer) -> ShownAnswer:
    attempt = answer.attempt
    calls = [call.name for call in answer.reply.calls]
    return ShownAnswer(
        pick=str(answer.job),
        outcome=answer.outcome,
        credit=answer.credit,
        end=attempt.end if attempt else "",
        search_failure=answer.search_failure or "",
        version=answer.reply.served_by,
        tools=tuple(attempt.path if attempt else calls),
        turns=tuple(map(tuple, _turns(answer))),
    )


def result_said(result: ToolResult) -> Said:
    return ("error" if result.is_error else "result", result.text)


def _turns(answer: Answer) -> list[list[Said]]:
    turns = []
    picking = _reply_said(answer.reply)
    if answer.lead_in:
        for turn in answer.lead_in.turns:
            turns.append(_reply_said(turn.reply, call_label="passed over") + _results_said(turn.results))
        picking += [("passed over", call_text(call)) for call in answer.lead_in.beside_the_pick]
        picking += [("missed", _miss_text(miss)) for miss in search_misses([answer])]
    for violation in answer.argument_problems:
        picking.append(("problem", str(violation)))
    turns.append(picking)

    if answer.attempt:
        for number, results in enumerate(answer.attempt.results, start=1):
            turns[-1] += _results_said(results)
            # In an unfinished attempt, the last results have no reply.
            if number < len(answer.attempt.replies):
                turns.append(_reply_said(answer.attempt.replies[number]))
    return turns


def _reply_said(reply: Reply, *, call_label: str = "call") -> list[Said]:
    said = []
    for search in reply.searches:
        said += [("search", search.query), ("found", ", ".join(search.found) or "nothing")]
    if reply.text:
        said.append(("text", reply.text))
    for call in reply.calls:
        said.append(("search" if call.is_search else call_label, call_text(call)))
    return said


def _results_said(results: Iterable[ToolResult]) -> list[Said]:
    return [result_said(result) for result in results]


def _miss_text(miss: SearchMiss) -> str:
    text = f'"{miss.query}" did not find {miss.tool}'
    if miss.rank:
        return f"{text}, which has rank {miss.rank}."
    return f"{text}."
