import os
import pty
import subprocess

import pytest


def on_a_terminal(project, *arguments, env=None):
    ours, theirs = pty.openpty()
    process = project.start(*arguments, stdout=theirs, stderr=subprocess.STDOUT, env={"TERM": "xterm", **(env or {})})
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:
        pass
    os.close(ours)
    assert process.wait() == 0
    return output.decode()


def test_a_terminal_gets_a_progress_bar_and_colour_unless_no_color_is_set(project):
    project.suite()
    assert "9/9" in on_a_terminal(project, "run", env={"NO_COLOR": None})
    assert "\x1b[" in on_a_terminal(project, "replay", env={"NO_COLOR": None})
    assert "\x1b[" not in on_a_terminal(project, "replay", env={"NO_COLOR": "1"})


@pytest.mark.parametrize("command", ["replay", "run", "compare", "check", "init", "show", "prune", "models", "schema"])
def test_help_has_an_example(project, command):
    assert f"Example: toolselect {command}" in project(command, "--help").said


def test_shell_completion(project):
    words = {"_TOOLSELECT_COMPLETE": "bash_complete", "COMP_WORDS": "toolselect run --format j", "COMP_CWORD": "3"}
    assert project(env=words).out.split() == ["plain,json", "plain,junit"]


def test_models_says_which_keys_are_set_without_showing_them(project):
    listed = project("models", env={"GROQ_API_KEY": None})
    assert "groq Chat GROQ_API_KEY missing" in listed.said
    assert "anthropic Messages ANTHROPIC_API_KEY set" in listed.said
    assert project.env["OPENAI_API_KEY"] not in listed.said
