"""The standard work: 14 tools and a system prompt, about 13 KB a request, one model, 3 repeats."""

import json
import random

import yaml

MODEL = "gpt-4o-mini"
_WORDS = [
    *("returns", "the", "list", "of", "one", "record", "with", "its", "state", "and", "owner", "when", "a"),
    *("user", "asks", "about", "an", "order", "or", "refund"),
]
# The scripted model has a list price, and the large suites would pass the default cap.
NO_CAP = ("--max-cost", 10_000)


def _prose(rng, size):
    return " ".join(rng.choices(_WORDS, k=size)).capitalize() + "."


def standard(answers):
    rng = random.Random(0)
    tools = [
        {
            "name": f"tool_{letter}",
            "description": _prose(rng, 70),
            "parameters": {
                "type": "object",
                "properties": {
                    name: {"type": "string", "description": _prose(rng, 16)} for name in ("subject", "scope", "note")
                },
                "required": ["subject"],
            },
        }
        for letter in "abcdefghijklmn"
    ]
    names = [tools[index % len(tools)]["name"] for index in range(-(-answers // 3))]
    cases = [
        {"id": f"case-{index}", "ask": f"Please use {name} for request {index}.", "expect": name}
        for index, name in enumerate(names)
    ]
    return {
        "system": _prose(rng, 200),
        "tools": tools,
        "repeats": 3,
        "models": [f"openai-chat/{MODEL}"],
        "cases": cases,
    }


def write(folder, suite):
    """As a suite for toolselect, and as JSON for the peers."""
    (folder / "cases").mkdir(parents=True, exist_ok=True)
    (folder / "cases/work.yaml").write_text(yaml.dump(suite, Dumper=yaml.CSafeDumper, sort_keys=False))
    (folder / "work.json").write_text(json.dumps(suite))
    return folder
