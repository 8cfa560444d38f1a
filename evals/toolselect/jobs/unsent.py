"""Names what a suite's sources hold that its models are not sent."""

from toolselect.core.suite import Suite
from toolselect.core.tools import Toolset
from toolselect.providers import limits


def unsent_sentences(suite: Suite) -> list[str]:
    """What toolselect sends to no provider, then what each of the suite's providers has no field for."""
    lists = {id(tools): tools for case in suite.cases for tools in (case.tools, *case.distractors.values())}
    everything = Toolset(
        tuple({tool.name: tool for tools in lists.values() for tool in tools}.values()), search=suite.search
    )
    sentences = list(suite.unsent)
    for model in suite.models:
        sentences += limits.unsent(model, everything)
    return list(dict.fromkeys(sentences))
