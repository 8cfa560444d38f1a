"""What the writer is asked."""

import json
from collections import Counter

from toolselect.core import json_schema
from toolselect.jobs.tune.rules import longest_allowed
from toolselect.jobs.tune.targets import Target
from toolselect.jobs.writer import Prompt
from toolselect.scoring.answer import Answer
from toolselect.scoring.credit import Outcome
from toolselect.wording import excerpt

_MOST_REQUESTS_SHOWN = 12
_RIVALS_SHOWN = 2
_SYSTEM = """\
You improve the description of one tool, so that an AI assistant picks it exactly when it is the right one.
- Keep all that the description says and that is true. Never claim anything that the tool cannot do.
- Name the kind of request that it is for, in general words. Never quote a request, or a name or a number from one.
- Where it is confused with another tool, say briefly what it is not for.
- Describe, and do not command: no "always", "must" or "important".
- Be brief, and write in the language of the description.
Reply with JSON: {"description": "..."}"""
_APPROACHES = (
    "Make the smallest change that would mend these.",
    "Say plainly what it does, and when to use it.",
    "Draw the line between it and what it is confused with.",
    "Use the everyday words that people have for this.",
    "Lead with what it gives back or changes.",
    "Remove whatever misleads, and add only what is missing.",
)


def rewrite_prompt(target: Target, current: str, misses: list[Answer], *, number: int) -> Prompt:
    """`misses` are the wrong answers that the description is blamed for. `number` tells the drafts apart."""
    subject = f"the parameter {target.parameter} of" if target.parameter else "the tool"
    lines = [f'The description to rewrite: "{current}"', f"It is that of {subject} {target.tool.name}."]
    if parameters := ", ".join(json_schema.properties(target.tool.parameters)):
        lines.append(f"The tool's parameters are: {excerpt(parameters, 300)}.")
    lines.append("These requests went wrong:")
    shown = misses[:_MOST_REQUESTS_SHOWN]
    lines += [f'- "{excerpt(miss.case.ask, 400)}" {_what_went_wrong(miss, target)}' for miss in shown]
    lines += _rivals(target, shown)
    approach = _APPROACHES[number % len(_APPROACHES)]
    lines.append(f"{approach} Use at most {longest_allowed(target)} characters. This is draft {number + 1}.")
    return Prompt(system=_SYSTEM, message="\n".join(lines), subject=f"a rewrite of {target.name}")


def _what_went_wrong(miss: Answer, target: Target) -> str:
    if target.parameter:
        wanted = " or ".join(label.written for label in miss.case.labels if label.expected)
        return f"needed {wanted}, but got {excerpt(json.dumps(miss.reply.calls[0].arguments, ensure_ascii=False))}."
    if target.tool.name in miss.case.expected:
        return _how_it_was_missed(miss)
    return f"was wrongly sent to this tool. It needed: {miss.case.wanted}."


def _how_it_was_missed(miss: Answer) -> str:
    if miss.outcome is Outcome.NOT_FOUND and miss.lead_in:
        query = excerpt(miss.lead_in.searches[-1].query, 200)
        return f'needed this tool, but the assistant\'s keyword search for "{query}" did not find it.'
    if miss.case.labels.alls:
        called = " and ".join(call.name for call in miss.reply.calls)
        return f"needed {miss.case.wanted}, but the assistant chose {called or 'no tool'}."
    return f"needed this tool, but the assistant chose {miss.picked or 'no tool'}."


def _rivals(target: Target, misses: list[Answer]) -> list[str]:
    offered = misses[0].toolset.by_name
    names = Counter(name for miss in misses for name in (miss.picked, *miss.case.expected) if name in offered)
    del names[target.tool.name]
    rivals = [offered[name] for name, _ in names.most_common(_RIVALS_SHOWN)]
    return [f"For comparison, {rival.name} is described as: {excerpt(rival.description, 300)}" for rival in rivals]
