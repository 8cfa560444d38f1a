"""Replaces the paths of this machine, so that a checkout in another place, as in CI, gives the same snapshot."""

import re
import tempfile
from pathlib import Path

PROJECT = "/project"
_HOME = "/home/user"
_PACKAGE_FOLDER = re.compile(r"(?:(?<=file://)|(?<![\w:/.*-]))(?:/[\w.@+-]+)+(?=/(?:node_modules|site-packages)/)")


def without_local_paths(text: str, root: Path) -> str:
    stand_ins = {root: PROJECT, root.resolve(): PROJECT, Path.home(): _HOME}
    stand_ins.setdefault(Path(tempfile.gettempdir()), "/tmp")
    for path, stand_in in stand_ins.items():
        if path.name:
            text = re.sub(rf"(?<![\w.-]){re.escape(str(path))}(?![\w-])", stand_in, text)
    text = _PACKAGE_FOLDER.sub(PROJECT, text)
    # A client keeps its notes in a hidden folder named after the project, with a number if that name is taken.
    name = "[-_. ]".join(map(re.escape, re.split(r"[-_. ]", root.name)))
    return re.sub(rf"(?i)({_HOME}/\.(?:[\w.-]+/)+){name}(?:-\d+)?(?![\w-])", r"\1project", text)
