"""Finds the waivers that count in a comparison."""

from toolselect.core.suite import Suite


def new_waivers(base: Suite | None, head: Suite) -> dict[str, str]:
    """Those that this change adds or rewords. One that the base has already was for an earlier loss."""
    if base is None or not base.waivers:
        return dict(head.waivers)
    old = set(_identities(base).values())
    return {name: head.waivers[name] for name, identity in _identities(head).items() if identity not in old}


def _identities(suite: Suite) -> dict[str, tuple[str, str]]:
    """What each waiver names and says. A new prefix on its tool does not make it a new one."""
    bare_names = {tool.name: tool.bare_name for tool in suite.all_tools()}
    return {name: (bare_names.get(name, name), " ".join(reason.split())) for name, reason in suite.waivers.items()}
