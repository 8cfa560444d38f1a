"""`pytest --toolselect SUITE`. Every pytest run loads this file, so it imports nothing until the option is used."""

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
        from toolselect.suite.load import find_suite

        # An option from the project's settings adds to its usual tests, and its path is relative to the project.
        typed = any(word.startswith("--toolselect") for word in config.invocation_params.args)
        folder = config.invocation_params.dir
        paths = [find_suite((folder if typed else config.rootpath) / name) for name in named]
        for path in paths:
            if not path.is_file():
                raise pytest.UsageError(f"--toolselect: there is no file {path}. Check the path.")
        others = config.args if config.args_source is pytest.Config.ArgsSource.ARGS or not typed else []
        # Before pytest 9, naming a file inside a folder that is named too drops the rest of that folder.
        listed = {find_suite(folder / argument.partition("::")[0]) for argument in others}
        config.args = [*others, *(str(path) for path in paths if listed.isdisjoint([path, *path.parents]))]
        config.pluginmanager.register(SuiteCollector(paths))
