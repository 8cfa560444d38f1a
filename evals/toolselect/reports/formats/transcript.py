"""Requests and replies as `show` prints them."""

import json
from collections.abc import Iterator

from toolselect.jobs.show import Exchange
from toolselect.providers import wires
from toolselect.providers.reply import Reply
from toolselect.providers.request import Request
from toolselect.reports.formats.json import row_a_line
from toolselect.scoring.answer import Answer
from toolselect.wording import number


def request_body(request: Request) -> str:
    return row_a_line(wires.build(request)[1])


def describe(exchanges: list[Exchange]) -> str:
    lines = []
    for exchange in exchanges:
        path, body = wires.build(exchange.request)
        lines += [f"== {exchange.request.model.name}, {exchange.condition}", "", f"POST {path}", row_a_line(body), ""]
        for answer in exchange.answers:
            lines += [
                *_answer(answer),
                f"  Body: {json.dumps(exchange.bodies[answer.record_id], ensure_ascii=False)}",
                "",
            ]
        if not exchange.answers:
            lines += ["No reply is recorded for this request.", ""]
    return "\n".join(lines)


def said(reply: Reply) -> list[str]:
    calls = [f"{call.name}({call.written or json.dumps(call.arguments, ensure_ascii=False)})" for call in reply.calls]
    return [reply.text, *calls] if reply.text else calls


def later_turns(answer: Answer) -> Iterator[str]:
    if attempt := answer.attempt:
        for index, results in enumerate(attempt.results, 1):
            yield from (f"< {result.written}" for result in results)
            yield from (line for reply in attempt.replies[index : index + 1] for line in said(reply))
        yield f"Ended: {attempt.end}"


def _answer(answer: Answer) -> Iterator[str]:
    yield f"Repeat {answer.repeat}: {answer.outcome}, credit {number(answer.credit)}"
    problems = (f"Argument problem: {problem}" for problem in answer.argument_problems)
    for text in (*said(answer.reply), *problems, *later_turns(answer)):
        yield "  " + text.replace("\n", "\n  ")
