"""Reads a fork's suite as data, in a job that holds secrets."""

import io
import os
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from toolselect.core.location import display_path
from toolselect.core.secrets import OWN_KEY_PREFIX
from toolselect.core.suite import Suite
from toolselect.errors import InputError
from toolselect.files.disk import Files
from toolselect.files.git import Commit
from toolselect.files.git_command import git
from toolselect.suite.load import load_suite


def load_from_fork(path: Path, *, live: bool, base: str) -> Suite:
    """Runs none of the fork's code, reads no file outside it, and lets it name no address, key, header or price."""
    suite = load_suite(path, ConfinedFiles(Path.cwd()), sync=False)
    _refuse_links(suite.recordings.parent)
    for name in list(os.environ):
        if name.startswith(OWN_KEY_PREFIX):
            del os.environ[name]
    if live and any(model.base_url or model.api_key_env or model.headers for model in suite.models):
        raise InputError("A fork's suite is not run live with a base_url, api_key_env or headers. Record it yourself.")
    return _with_base_prices(suite, base)


def _with_base_prices(suite: Suite, base: str) -> Suite:
    """The cap is counted in these prices, so a fork that set its own could lift it."""
    if not any(model.price for model in suite.models):
        return suite
    commit = Commit(suite.path.parent, base)
    path = commit.former_path(suite.path)
    base_models = load_suite(path, commit, strict=False).models if path else ()
    prices = {(model.string, model.base_url): model.price for model in base_models}
    models = [replace(model, price=prices.get((model.string, model.base_url))) for model in suite.models]
    return replace(suite, models=tuple(models))


def _refuse_links(recordings: Path) -> None:
    """Answers are read and written under this folder, so a link there could lead to any of the runner's files."""
    for path in chain([recordings], recordings.glob("*"), recordings.glob("*/*")):
        if path.is_symlink():
            raise InputError(f"{display_path(path)} is a symbolic link, and a fork's recordings may hold none.")


class ConfinedFiles(Files):
    """Keeps a fork's suite from naming the runner's files, which would reach a provider or the comment."""

    def __init__(self, tree: Path) -> None:
        self._tree = tree.resolve()

    def open(self, path: Path) -> io.BufferedIOBase:
        real = path.resolve()
        is_inside = real.is_relative_to(self._tree)
        if not is_inside or git(self._tree, "ls-files", "--error-unmatch", "--", str(real)) is None:
            raise InputError(f"{path.name} is not a file of the repository, and a fork's suite may name no other.")
        return super().open(path)
