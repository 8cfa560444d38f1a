import jsonschema_rs
import yaml

from tests.support.project import ORDERS, REPOSITORY


def test_from_a_tool_file_to_a_first_score(project):
    project.write("shop.json", ORDERS["tools"])
    project.write(".gitignore", "*.pyc")
    project("init", "shop.json", "--model", "openai-chat/m")
    assert "There are no cases yet. Have them written by toolselect draft" in project("check").said
    assert "There are no cases yet" in project("run", code=2).said
    project.edit("  # - ask", "  - ask", "cases/shop.yaml")
    project.edit("  #   ", "    ", "cases/shop.yaml")
    assert "6 answers are to be recorded" in project("check").said
    assert project.json("run").scores == [(3, 6, 0)]
    assert (project.root / ".gitignore").read_text() == "*.pyc\n/reports/\n"
    before = (project.root / "cases/shop.yaml").read_text()
    assert "overwrites nothing" in project("init", "shop.json", "--name", "Shop", code=2).said
    assert (project.root / "cases/shop.yaml").read_text() == before


def test_a_failed_init_leaves_nothing(project):
    assert "There is no file" in project("init", "absent.json", code=2).said
    assert not list(project.root.iterdir())


def test_a_failed_init_names_lines_only_in_files_that_exist(project):
    project.write("shop.json", '[\n{"name": "a", "strict": 1}\n]')
    assert project("init", "shop.json", "absent.json", code=2).err.splitlines() == [
        "Error: There is no file absent.json. Check the path.",
        "shop.json:2: strict must be true or false.",
    ]


def test_the_editor_schema_accepts_real_suites_and_refuses_typos(project):
    validator = jsonschema_rs.validator_for(project("schema").json)
    for path in [*REPOSITORY.glob("cases/*.yaml"), *REPOSITORY.glob("tests/recordings/format-1/cases/*.yaml")]:
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid(ORDERS | {"cases": [{"ask": "Hi", "expect": "none", "acept": "x"}]})
