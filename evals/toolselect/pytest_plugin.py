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
    if named := config.getoption("toolselect"):
        from toolselect.pytest_items import SuiteCollector

        paths = [(config.invocation_params.dir / Path(name)).resolve() for name in named]
        for path in paths:
            if not path.is_file():
                raise pytest.UsageError(f"--toolselect: there is no file {path}. Check the path.")
        # With no test paths named, the suites are all that the user asked for.
        others = config.args if config.args_source is pytest.Config.ArgsSource.ARGS else []
        config.args = [*others, *map(str, paths)]
        config.pluginmanager.register(SuiteCollector(paths))
