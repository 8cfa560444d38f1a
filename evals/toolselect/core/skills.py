"""The SKILL.md file, as the Agent Skills specification defines it."""

import re

SKILL_FILE = "SKILL.md"
LONGEST_SKILL_NAME = 64
LONGEST_SKILL_DESCRIPTION = 1024

FRONT_MATTER = re.compile(r"\A\ufeff?\s*---[ \t]*\r?\n(?P<yaml>.*?)^---[ \t]*\r?$", re.DOTALL | re.MULTILINE)
# YAML refuses ": " in unquoted text. Clients read such a description all the same, so many skills have one.
UNQUOTED_DESCRIPTION = re.compile(r"""^description:[ \t]+(?P<text>[^\s'"|>].*(?:\n[ \t]+\S.*)*)""", re.MULTILINE)
