from pathlib import Path

import pytest

from tests.support.provider import call
from toolselect.files.literals import find_literals
from toolselect.files.source_files import read_source_files

TEXT = 'Find a café\'s order.\nIt is "safe".'


@pytest.mark.parametrize(
    ("before", "written", "after"),
    [
        ('def f():\r\n    """\r\n    ', 'Find a café\'s\r\n    order.\r\n\r\n    It is "safe".', '\r\n    """'),
        ('"""', 'Find a café\'s order. It is "safe".', '\n\n    Args:\n        id: It.\n    """'),
        ("description: '", "Find a caf\\u00E9\\'s order.\\n' +\n  'It is \"safe\".", "',"),
        ('x = (\n"', 'Find a café\'s order. "\n    "It is \\"safe\\".', '"\n)'),
        ("Description: `", 'Find a café\'s order.\nIt is "safe".', "`,"),
        ("d = `", 'Find a café\'s order.\nIt is "safe".', "` + more"),
    ],
)
def test_offsets_span_the_text_as_it_is_written(before, written, after):
    source = before + written + after
    (found,) = find_literals(TEXT, {Path("tools"): source})
    assert source[found.start : found.end] == written
    assert found.line == before.count("\n") + 1


def test_a_comment_or_a_part_of_a_sentence_is_no_occurrence():
    assert find_literals("Find it", {Path("tools"): '# Find it\na = "Find it now"\nb = "Do not Find it"'}) == []


def test_only_the_projects_own_code_is_read(project):
    project.write(".git/info/exclude", "private.py\n")
    project.write(".gitignore", "/dist/\n*.gen.ts\n!\n")
    project.write("web/.gitignore", "!kept.gen.ts\n")
    project.write("env/pyvenv.cfg", "")
    kept = ["app.py", "src/reports/tools.go", "web/kept.gen.ts"]
    for name in [*kept, "private.py", "dist/a.js", "web/a.gen.ts", "env/a.py", "node_modules/a.js", "reports/a.json"]:
        project.write(name, "text")
    (project.root / "link.py").symlink_to("private.py")
    sources = read_source_files(project.root)
    assert sorted(path.relative_to(project.root).as_posix() for path in sources.texts) == kept
    assert sources.is_complete


MODULE = '''
def get_order(number: int):
    """Look up
    an order.

    Args:
        number: Its number.

    Never for refunds.
    """

def refund_order(number: int):
    """Pay back."""

TOOLS = [get_order, refund_order]
'''


def test_reports_point_to_the_code_or_else_to_the_snapshot(project, provider):
    project.write("src/shop.py", MODULE)
    project.write("test_shop.py", 'refund_order = "Pay back."')
    project.suite(tools=[{"python": "shop:TOOLS", "prefix": "x_"}], cases=[{"ask": "Where?", "expect": "get_order"}])
    provider.script = lambda _: call("x_refund_order")
    assert project.json("run").json["diagnosis"]["confusions"][0]["places"] == ["src/shop.py:3", "src/shop.py:13"]
    assert "src/shop.py:13" in project("replay").out
    assert "src/shop.py:13" in project("replay", "--format", "html").out
    assert "src/shop.py:13" in project("check").out
    (project.root / "src/shop.py").unlink()
    assert ".snapshot.json:" in project.json("replay").json["diagnosis"]["confusions"][0]["places"][0]
