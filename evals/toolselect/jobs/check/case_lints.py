"""The rules about cases: those that count twice, cannot score, or are missing."""

from collections import defaultdict
from collections.abc import Iterator

from toolselect.core.case import Case
from toolselect.core.labels import NO_TOOL
from toolselect.core.messages import Message, conversation_key
from toolselect.core.suite import Suite
from toolselect.core.tools import Tools
from toolselect.jobs.check.findings import Finding


def lint_cases(suite: Suite) -> Iterator[Finding]:
    yield from _repeated_requests(suite)
    for case in suite.cases:
        if _tool_choice_rules_out_expected(case):
            yield Finding(rule="cannot-score", location=case.location, subjects=(case.id,))
    yield from _untested_tools(suite)


def _repeated_requests(suite: Suite) -> Iterator[Finding]:
    cases_by_request: defaultdict[object, list[Case]] = defaultdict(list)
    list_numbers = _number_tool_lists(suite)
    for case in suite.cases:
        tool_list = list_numbers[id(case.tools)]
        # A case may well try two wordings that differ only in letter case.
        for identity in dict.fromkeys(_request_identity(case, messages) for messages in case.conversations):
            cases_by_request[tool_list, identity].append(case)
    for cases in cases_by_request.values():
        if len(cases) > 1:
            labels_agree = all(case.expected == cases[0].expected for case in cases)
            yield Finding(
                rule="repeated-request",
                location=cases[1].location,
                subjects=tuple(case.id for case in cases),
                detail="" if labels_agree else "and their labels disagree",
            )


def _number_tool_lists(suite: Suite) -> dict[int, int]:
    """For the `id` of each case's tools, a number that equal lists share. A long list is slow to hash."""
    by_identity = {id(case.tools): case.tools for case in suite.cases}
    numbers: dict[Tools, int] = {}
    return {identity: numbers.setdefault(tools, len(numbers)) for identity, tools in by_identity.items()}


def _request_identity(case: Case, messages: tuple[Message, ...]) -> object:
    """Equal for two cases that show the model the same beside their tools, apart from letter case and spacing."""
    conversation = " ".join(conversation_key(messages).casefold().split())
    results = tuple(sorted(case.steps.results.items())) if case.steps else None
    return conversation, case.system, case.tool_choice or case.context.tool_choice, results


def _tool_choice_rules_out_expected(case: Case) -> bool:
    choice = case.tool_choice or case.context.tool_choice
    if choice is None:
        return False
    if choice == "required":
        return all(name == NO_TOOL for name in case.expected)
    # The choice is a tool's name or `none`, and a label spells both the same way.
    return str(choice) not in case.expected


def _untested_tools(suite: Suite) -> Iterator[Finding]:
    expected: set[str] = set()
    for case in suite.cases:
        expected.update(case.expected)
    for tool in suite.tools_under_test:
        if tool.name not in expected:
            yield Finding(rule="untested-tool", location=tool.location, subjects=(tool.name,))
