"""Finds the waivers that count in a comparison."""

from toolselect.core.suite import Suite


def new_waivers(base: Suite | None, head: Suite) -> dict[str, str]:
    """Those that this change adds or rewords. One that the base has already was for an earlier loss."""
    old = base.waivers if base else {}
    return {name: reason for name, reason in head.waivers.items() if reason.split() != old.get(name, "").split()}
