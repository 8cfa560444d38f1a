"""The keys of a suite file. These classes validate it, and `editor_schema.py` describes them to editors.

Every key has a default, so that reading can go on past a mistake. A key of type Any takes several forms, and the code
that reads it tells them apart.
"""

from typing import Any, Literal

from toolselect.core.json_values import Json
from toolselect.suite.parsing.keys import (
    ANY,
    BOOLEAN,
    DOLLARS,
    NAMES,
    OBJECT,
    SECONDS,
    SENTENCE,
    SENTENCES_BY_NAME,
    SHARE,
    TEXT,
    TEXTS_BY_NAME,
    WORDINGS,
    Spec,
    key,
    one_of,
    whole_number,
)

MAX_REPEATS = 10_000
MAX_STEPS = 100


class SharedSpec(Spec):
    """What a suite sets for all cases, and a case may set for itself."""

    tools: Any = key(ANY, "The tools under test: files, servers, Python objects or inline tools.")
    system: str | None = key(SENTENCE, "The system prompt.")
    system_file: str | None = key(TEXT, "A file that holds the system prompt.")
    distractors: Any = key(ANY, "Extra tools, in the same forms as tools, or named sets of them.")
    min_score: float | None = key(SHARE, "The share below which pytest and JUnit fail a case.")
    sample: bool | None = key(BOOLEAN, "A sample case stands for requests like it, and is judged in groups.")
    steps: int | None = key(whole_number(1, MAX_STEPS), "Follow the model for this many turns.")
    results: Any = key(ANY, "Canned results by tool: a text, JSON, {error: text}, or a list of them.")
    never: list[str] | None = key(NAMES, "Tools that the model must not call.")
    preamble: list[str] | None = key(NAMES, "Tools whose calls are answered and passed over.")
    max_same_calls: int | None = key(whole_number(2), "This many equal calls are a loop. Default: 3.")


class SuiteSpec(SharedSpec):
    """The top level of a suite file."""

    agent: Any = key(ANY, "Your own program, which gives the prompt, context and tools.")
    skills: Any = key(ANY, "Folders of SKILL.md files. Labels name one as skill:NAME.")
    search: Literal["bm25", "native"] | None = key(
        one_of("bm25", "native"), "Hides tools behind a search: toolselect's own, or the provider's."
    )
    deferred: list[str] = key(NAMES, "The tools that search hides. The default is all of them.", default=[])
    repeats: int = key(whole_number(1, MAX_REPEATS), "How often each case goes to each model.", default=3)
    order: Literal["listed", "shuffled"] = key(
        one_of("listed", "shuffled"), "shuffled gives each repeat its own order.", default="listed"
    )
    models: Any = key(ANY, "provider/model strings, or entries with settings.")
    cases: Any = key(ANY, "Cases, and files of cases.")
    waive: dict[str, str] = key(
        SENTENCES_BY_NAME, "For a case or a tool, why its loss in this change is accepted.", default={}
    )
    ignore: list[str] = key(NAMES, "Findings of check to silence: RULE or RULE:NAME.", default=[])


class AgentSpec(Spec):
    """A suite's `agent`."""

    command: Any = key(ANY, "Asks the agent one question, which stands in place of {ask}.")
    file: str | None = key(TEXT, "A saved request, in place of a command.")
    ask: str | None = key(TEXT, "The user's words in that request, if other text is beside them.")
    env: dict[str, str] = key(TEXTS_BY_NAME, "More variables. ${NAME}, {ask} and {url} are expanded.", default={})
    allow: list[str] = key(NAMES, "Hosts that the program may reach while it starts.", default=[])
    timeout: float = key(SECONDS, "Seconds to wait for its request.", default=120)


class CaseSpec(SharedSpec):
    """One case, under `cases` or in a file of cases."""

    id: str | None = key(TEXT, "The default is derived from the request.")
    ask: list[str] = key(WORDINGS, "What the user says, or a list of wordings of it.", default=[])
    repeats: int | None = key(whole_number(1, MAX_REPEATS), "In place of the suite's repeats, or of 1 for a sample.")
    expect: Any = key(ANY, "The right first tool, a list of equally right ones, all, or none.")
    accept: Any = key(ANY, "Second choices, worth half a point or the weight given.")
    history: Any = key(ANY, "Earlier turns: user, assistant, or a call with its result.")
    tool_choice: str | None = key(TEXT, "auto, required, none or a tool's name.")
    goal: Literal["reach", "stop"] = key(
        one_of("reach", "stop"), "With steps: reach the tool, or finish in text.", default="reach"
    )
    says: Any = key(ANY, "With steps: a part of the final text, or a matcher for it.")
    note: str = key(TEXT, "Why the label is right. Reports show it.", default="")
    tags: list[str] = key(NAMES, "For --tag, and for scores by tag.", default=[])


class LabelSpec(Spec):
    """An entry of `expect` or `accept`, in its long form."""

    tool: str = key(TEXT, default="")
    pins: Any = key(ANY, "Argument values, or matchers for them.", alias="with")
    credit: float | None = key(SHARE, "Under accept: the weight.")


class AllSpec(Spec):
    """An entry of `expect` or `accept` that asks for several calls."""

    all: Any = key(ANY, "Calls that must each be in the first reply, in any order.")
    credit: float | None = key(SHARE, "Under accept: the weight.")


class TurnSpec(Spec):
    """An entry of `history`, or one of its parallel `calls`."""

    user: str | None = key(SENTENCE)
    assistant: str | None = key(SENTENCE)
    call: str | None = key(TEXT, "The tool that the model called.")
    arguments: Json = key(OBJECT, default={}, alias="with")
    result: Any = key(ANY, "What the tool returned: a text or JSON.")
    error: str | None = key(SENTENCE, "The tool's error, in place of a result.")
    calls: Any = key(ANY, "Parallel calls, each with call, with and result.")


class PriceSpec(Spec):
    """A model's `price`, in US dollars for a million tokens."""

    input: float | None = key(DOLLARS)
    output: float | None = key(DOLLARS)
    cached: float | None = key(DOLLARS)
    cache_write: float | None = key(DOLLARS)


class ModelSpec(Spec):
    """An entry of `models`, in its long form."""

    model: str = key(TEXT, "provider/model", default="")
    name: str | None = key(TEXT, "What reports call it.")
    params: Json = key(OBJECT, "Settings that are sent with each request.", default={})
    base_url: str | None = key(TEXT, "Another server. It never gets a provider's key.")
    api_key_env: str | None = key(TEXT, "The variable that holds the key.")
    headers: dict[str, str] = key(TEXTS_BY_NAME, "More HTTP headers. ${TOOLSELECT_NAME} is expanded.", default={})
    price: Any = key(ANY, "US dollars for a million tokens: input, output, cached, cache_write.")


class SourceSpec(Spec):
    """An entry of `tools` or `distractors` that names a file, an MCP server, a Python object or skills."""

    file: str | None = key(TEXT, "A file or a glob.")
    mcp: Any = key(ANY, "The command that starts an MCP server, or its URL.")
    mcp_config: str | None = key(TEXT, "A client's file with mcpServers.")
    python: str | None = key(TEXT, "module:attribute, naming functions or pydantic models.")
    skills: str | None = key(TEXT, "A folder of SKILL.md files, or a glob.")
    server: str | None = key(TEXT, "Which server of mcp_config. The default is all of them.")
    prefix: str = key(TEXT, "What a client puts before each tool's name, as in mcp__shop__.", default="")
    env: dict[str, str] = key(TEXTS_BY_NAME, "The server's environment. ${NAME} is expanded.", default={})
    headers: dict[str, str] = key(TEXTS_BY_NAME, "HTTP headers. ${NAME} is expanded.", default={})
    timeout: float = key(SECONDS, "Seconds to wait for the tool list.", default=60)
    instructions: bool = key(BOOLEAN, "false leaves out the server's instructions.", default=True)
    include: list[str] = key(NAMES, "Keep only the tools whose names match.", default=[])
    exclude: list[str] = key(NAMES, "Leave out the tools whose names match.", default=[])
    read_only: list[str] = key(NAMES, "Mark the tools whose names match as free of side effects.", default=[])
    idempotent: list[str] = key(NAMES, "Mark the tools whose names match as safe to repeat.", default=[])


class CaseFileSpec(Spec):
    """An entry of `cases` that names a file."""

    file: str = key(TEXT, "YAML, JSON, JSON Lines, CSV or Markdown; a glob is allowed.", default="")
    columns: dict[str, str] = key(TEXTS_BY_NAME, "Your column for each key, as in {ask: Prompt}.", default={})
    answers: str | None = key(TEXT, "BFCL's answer file, if it is not under possible_answer/.")
    exclude: list[str] = key(NAMES, "Leave out the cases whose id or expected tool matches.", default=[])
    tags: list[str] = key(NAMES, "Tags for every case of the file.", default=[])
    sample: bool | None = key(BOOLEAN, "Whether its cases are samples, unless they say otherwise.")
    repeats: int | None = key(whole_number(1, MAX_REPEATS), "For its cases that set none.")
