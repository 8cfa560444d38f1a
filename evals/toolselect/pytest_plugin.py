"""`pytest --toolselect SUITE`. Every pytest run loads this file, so it imports nothing until the option is used."""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("toolselect").addoption(
        "--toolselect",
        action="append",
        default=[],
        metavar="SUITE",
        help="replay this suite, as one test for each case and model",
    )


def pytest_configure(config: pytest.Config) -> None:
    if not config.getoption("toolselect"):
        return
    from toolselect.pytest_items import SuiteCollector

    # An option from the project's settings adds to its usual tests, and its path is relative to the project.
    was_typed = any(word.startswith("--toolselect") for word in config.invocation_params.args)
    suites = _suite_paths(config, config.invocation_params.dir if was_typed else config.rootpath)
    if was_typed and config.args_source is not pytest.Config.ArgsSource.ARGS:
        config.args = []
    config.args = [*config.args, *_not_yet_collected(suites, config)]
    config.pluginmanager.register(SuiteCollector(suites))


def _suite_paths(config: pytest.Config, folder: Path) -> list[Path]:
    from toolselect.suite.load import find_suite

    paths = [find_suite(folder / name) for name in config.getoption("toolselect")]
    for path in paths:
        if not path.is_file():
            raise pytest.UsageError(f"--toolselect: there is no file {path}. Check the path.")
    return paths


def _not_yet_collected(suites: list[Path], config: pytest.Config) -> list[str]:
    """Before pytest 9, naming a file inside a folder that is named too drops the rest of that folder."""
    from toolselect.suite.load import find_suite

    named = {find_suite(config.invocation_params.dir / argument.partition("::")[0]) for argument in config.args}
    return [str(path) for path in suites if named.isdisjoint([path, *path.parents])]
