"""The keys of a suite file. These models validate it, and `editor_schema.py` describes them to editors.

Every field has a default, so that reading can go on past a mistake. A field of type Any takes several forms, and
the code that reads it tells them apart.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from toolselect.suite.parsing.located import CUT_SHORT, CutByComment, as_list, is_blank, typed

MAX_REPEATS = 10_000
MAX_STEPS = 100


def _refuse_cut_text(value: Any) -> Any:
    if isinstance(value, CutByComment):
        raise ValueError(CUT_SHORT)
    return value


def _as_wordings(value: Any) -> Any:
    # Unlike a name, an ask may be the word null.
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _as_object(value: Any) -> Any:
    if is_blank(value):
        return {}
    return typed(value)


Sentence = Annotated[str, BeforeValidator(_refuse_cut_text)]
Names = Annotated[list[str], BeforeValidator(as_list, json_schema_input_type=str | list[str])]
Wordings = Annotated[list[Sentence], BeforeValidator(_as_wordings, json_schema_input_type=str | list[str] | None)]
JsonObject = Annotated[dict[str, Any], BeforeValidator(_as_object)]
Share = Annotated[float, Field(ge=0, le=1)]
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Spec(BaseModel):
    """A mapping in a suite file. It refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class SharedSpec(Spec):
    """What a suite sets for all cases, and a case may set for itself."""

    tools: Any = Field(
        default=None, description="The tools under test: files, servers, Python objects or inline tools."
    )
    system: Sentence | None = Field(default=None, description="The system prompt.")
    system_file: str | None = Field(default=None, description="A file that holds the system prompt.")
    distractors: Any = Field(
        default=None, description="Extra tools, in the same forms as tools, or named sets of them."
    )
    min_score: Share | None = Field(default=None, description="The share below which pytest and JUnit fail a case.")
    sample: bool | None = Field(
        default=None, description="A sample case stands for requests like it, and is judged in groups."
    )
    steps: int | None = Field(default=None, ge=1, le=MAX_STEPS, description="Follow the model for this many turns.")
    results: Any = Field(
        default=None, description="Canned results by tool: a text, JSON, {error: text}, or a list of them."
    )
    never: Names | None = Field(default=None, description="Tools that the model must not call.")
    preamble: Names | None = Field(default=None, description="Tools whose calls are answered and passed over.")
    max_same_calls: int | None = Field(default=None, ge=2, description="This many equal calls are a loop. Default: 3.")


class SuiteSpec(SharedSpec):
    """The top level of a suite file."""

    agent: Any = Field(default=None, description="Your own program, which gives the prompt, context and tools.")
    skills: Any = Field(default=None, description="Folders of SKILL.md files. Labels name one as skill:NAME.")
    search: Literal["bm25", "native"] | None = Field(
        default=None, description="Hides tools behind a search: toolselect's own, or the provider's."
    )
    deferred: Names = Field(
        default_factory=list, description="The tools that search hides. The default is all of them."
    )
    repeats: int = Field(default=3, ge=1, le=MAX_REPEATS, description="How often each case goes to each model.")
    order: Literal["listed", "shuffled"] = Field(
        default="listed", description="shuffled gives each repeat its own order."
    )
    models: Any = Field(default=None, description="provider/model strings, or entries with settings.")
    cases: Any = Field(default=None, description="Cases, and files of cases.")
    waive: dict[str, Sentence] = Field(
        default={}, description="For a case or a tool, why its loss in this change is accepted."
    )
    ignore: Names = Field(default_factory=list, description="Findings of check to silence: RULE or RULE:NAME.")


class AgentSpec(Spec):
    """A suite's `agent`."""

    command: Any = Field(default=None, description="Asks the agent one question, which stands in place of {ask}.")
    file: str | None = Field(default=None, description="A saved request, in place of a command.")
    ask: str | None = Field(default=None, description="The user's words in that request, if other text is beside them.")
    env: dict[str, str] = Field(
        default_factory=dict, description="More variables. ${NAME}, {ask} and {url} are expanded."
    )
    allow: Names = Field(default_factory=list, description="Hosts that the program may reach while it starts.")
    timeout: float = Field(default=120, gt=0, le=3600, description="Seconds to wait for its request.")


class CaseSpec(SharedSpec):
    """One case, under `cases` or in a file of cases."""

    id: str | None = Field(default=None, description="The default is derived from the request.")
    ask: Wordings = Field(default_factory=list, description="What the user says, or a list of wordings of it.")
    repeats: int | None = Field(
        default=None, ge=1, le=MAX_REPEATS, description="In place of the suite's repeats, or of 1 for a sample."
    )
    expect: Any = Field(default=None, description="The right first tool, a list of equally right ones, all, or none.")
    accept: Any = Field(default=None, description="Second choices, worth half a point or the weight given.")
    history: Any = Field(default=None, description="Earlier turns: user, assistant, or a call with its result.")
    tool_choice: str | None = Field(default=None, description="auto, required, none or a tool's name.")
    goal: Literal["reach", "stop"] = Field(
        default="reach", description="With steps: reach the tool, or finish in text."
    )
    says: Any = Field(default=None, description="With steps: a part of the final text, or a matcher for it.")
    note: str = Field(default="", description="Why the label is right. Reports show it.")
    tags: Names = Field(default_factory=list, description="For --tag, and for scores by tag.")


class LabelSpec(Spec):
    """An entry of `expect` or `accept`, in its long form."""

    tool: str = ""
    pins: Any = Field(default=None, alias="with", description="Argument values, or matchers for them.")
    credit: Share | None = Field(default=None, description="Under accept: the weight.")


class AllSpec(Spec):
    """An entry of `expect` or `accept` that asks for several calls."""

    all: Any = Field(default=None, description="Calls that must each be in the first reply, in any order.")
    credit: Share | None = Field(default=None, description="Under accept: the weight.")


class TurnSpec(Spec):
    """An entry of `history`, or one of its parallel `calls`."""

    user: Sentence | None = None
    assistant: Sentence | None = None
    call: str | None = Field(default=None, description="The tool that the model called.")
    arguments: JsonObject = Field(default_factory=dict, alias="with")
    result: Any = Field(default=None, description="What the tool returned: a text or JSON.")
    error: Sentence | None = Field(default=None, description="The tool's error, in place of a result.")
    calls: Any = Field(default=None, description="Parallel calls, each with call, with and result.")


class PriceSpec(Spec):
    """A model's `price`, in US dollars for a million tokens."""

    input: Dollars | None = None
    output: Dollars | None = None
    cached: Dollars | None = None
    cache_write: Dollars | None = None


class ModelSpec(Spec):
    """An entry of `models`, in its long form."""

    model: str = Field(default="", description="provider/model")
    name: str | None = Field(default=None, description="What reports call it.")
    params: JsonObject = Field(default_factory=dict, description="Settings that are sent with each request.")
    base_url: str | None = Field(default=None, description="Another server. It never gets a provider's key.")
    api_key_env: str | None = Field(default=None, description="The variable that holds the key.")
    headers: dict[str, str] = Field(
        default_factory=dict, description="More HTTP headers. ${TOOLSELECT_NAME} is expanded."
    )
    price: Any = Field(default=None, description="US dollars for a million tokens: input, output, cached, cache_write.")


class SourceSpec(Spec):
    """An entry of `tools` or `distractors` that names a file, an MCP server, a Python object or skills."""

    file: str | None = Field(default=None, description="A file or a glob.")
    mcp: Any = Field(default=None, description="The command that starts an MCP server, or its URL.")
    mcp_config: str | None = Field(default=None, description="A client's file with mcpServers.")
    python: str | None = Field(default=None, description="module:attribute, naming functions or pydantic models.")
    skills: str | None = Field(default=None, description="A folder of SKILL.md files, or a glob.")
    server: str | None = Field(default=None, description="Which server of mcp_config. The default is all of them.")
    prefix: str = Field(default="", description="What a client puts before each tool's name, as in mcp__shop__.")
    env: dict[str, str] = Field(default_factory=dict, description="The server's environment. ${NAME} is expanded.")
    headers: dict[str, str] = Field(default_factory=dict, description="HTTP headers. ${NAME} is expanded.")
    timeout: float = Field(default=60, gt=0, le=3600, description="Seconds to wait for the tool list.")
    instructions: bool = Field(default=True, description="false leaves out the server's instructions.")
    include: Names = Field(default_factory=list, description="Keep only the tools whose names match.")
    exclude: Names = Field(default_factory=list, description="Leave out the tools whose names match.")
    read_only: Names = Field(
        default_factory=list, description="Mark the tools whose names match as free of side effects."
    )
    idempotent: Names = Field(default_factory=list, description="Mark the tools whose names match as safe to repeat.")


class CaseFileSpec(Spec):
    """An entry of `cases` that names a file."""

    file: str = Field(default="", description="YAML, JSON, JSON Lines, CSV or Markdown; a glob is allowed.")
    columns: dict[str, str] = Field(default_factory=dict, description="Your column for each key, as in {ask: Prompt}.")
    answers: str | None = Field(default=None, description="BFCL's answer file, if it is not under possible_answer/.")
    exclude: Names = Field(default_factory=list, description="Leave out the cases whose id or expected tool matches.")
    tags: Names = Field(default_factory=list, description="Tags for every case of the file.")
    sample: bool | None = Field(default=None, description="Whether its cases are samples, unless they say otherwise.")
    repeats: int | None = Field(default=None, ge=1, le=MAX_REPEATS, description="For its cases that set none.")
