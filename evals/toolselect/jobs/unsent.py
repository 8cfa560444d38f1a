"""Names what a suite's sources hold that its models are not sent."""

from toolselect.core.suite import Suite


def unsent_sentences(suite: Suite) -> list[str]:
    return list(suite.unsent)
