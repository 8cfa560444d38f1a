"""Runs a comparison live, and checks that its recordings reproduce it."""

from toolselect.core.secrets import KEY_VARIABLES

NO_KEYS = dict.fromkeys(KEY_VARIABLES)
_FINDINGS = ("verdict", "moved", "groups", "wordings", "waived", "margins", "confirming_draws")


def compare_and_replay(project, *arguments, code=0):
    """The live JSON report. A replay with no key must find the same, even after `prune`."""
    live = project.json("compare", *arguments, "--live", code=code)
    # An edit's base draws are for tools that the suite no longer has, so there `prune` must refuse unless forced.
    force = ["--force"] if live.json["kind"] == "successor" else []
    project("prune", "--yes", *force, code=0 if force else None)
    replay = project.json("compare", *arguments, code=live.code, env=NO_KEYS)
    for key in _FINDINGS:
        assert replay.json[key] == live.json[key], key
    assert replay.json["estimates"] == []
    return live
