"""Requests and replies as `show` prints them."""

import json

from toolselect.jobs.show import Exchange
from toolselect.providers import wires
from toolselect.providers.reply import Call, Reply
from toolselect.providers.request import Request
from toolselect.reports.formats.json import readable_json
from toolselect.scoring.answer import Answer
from toolselect.wording import number


def request_body(request: Request) -> str:
    _, body = wires.build(request)
    return readable_json(body)


def describe(exchanges: list[Exchange]) -> str:
    """Each request as it is sent, followed by its recorded replies."""
    lines = []
    for exchange in exchanges:
        lines += _exchange_lines(exchange)
    return "\n".join(lines)


def reply_lines(reply: Reply) -> list[str]:
    """The reply's text, and then each call as `name(arguments)`."""
    lines = [f"Searched for {search.query}: {', '.join(search.found) or 'nothing'}" for search in reply.searches]
    if reply.text:
        lines.append(reply.text)
    return lines + [call_text(call) for call in reply.calls]


def lead_in_lines(answer: Answer) -> list[str]:
    """What came before the pick: the replies that were passed over, with their results."""
    if answer.lead_in is None:
        return []
    lines = []
    for turn in answer.lead_in.turns:
        lines += reply_lines(turn.reply)
        lines += [f"< {result.written}" for result in turn.results]
    return lines + [f"Passed over: {call_text(call)}" for call in answer.lead_in.beside_the_pick]


def call_text(call: Call) -> str:
    return f"{call.name}({call.written or json.dumps(call.arguments, ensure_ascii=False)})"


def later_turn_lines(answer: Answer) -> list[str]:
    """What followed the first reply: each turn's results, the reply to them, and how the attempt ended."""
    attempt = answer.attempt
    if attempt is None:
        return []
    lines = []
    for turn, results in enumerate(attempt.results, start=1):
        for result in results:
            lines.append(f"< {result.written}")
        # In an unfinished attempt, the last results have no reply.
        if turn < len(attempt.replies):
            lines += reply_lines(attempt.replies[turn])
    lines.append(f"Ended: {attempt.end}")
    return lines


def _exchange_lines(exchange: Exchange) -> list[str]:
    path, body = wires.build(exchange.request)
    heading = f"== {exchange.request.model.name}, {exchange.condition}"
    if exchange.wording is not None:
        heading += f", wording {exchange.wording + 1}"
    lines = [heading, "", f"POST {path}", readable_json(body), ""]
    for answer in exchange.answers:
        reply_body = json.dumps(answer.record.body(), ensure_ascii=False)
        lines += _answer_lines(answer)
        lines += [f"  Body: {reply_body}", ""]
    if not exchange.answers:
        lines += ["No reply is recorded for this request.", ""]
    return lines


def _answer_lines(answer: Answer) -> list[str]:
    details = lead_in_lines(answer) + reply_lines(answer.reply)
    for violation in answer.argument_problems:
        details.append(f"Argument problem: {violation}")
    details += later_turn_lines(answer)

    lines = [f"Repeat {answer.repeat}: {answer.outcome}, credit {number(answer.credit)}"]
    for detail in details:
        lines.append("  " + detail.replace("\n", "\n  "))
    return lines
