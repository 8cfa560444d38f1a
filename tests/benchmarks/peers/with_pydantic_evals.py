"""The standard work in pydantic-evals, with the direct model API, which is its lightest path."""

import json
from pathlib import Path

from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.tools import ToolDefinition
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import EqualsExpected

work = json.loads(Path("work.json").read_text())
model = OpenAIChatModel("gpt-4o-mini")
tools = [
    ToolDefinition(name=tool["name"], description=tool["description"], parameters_json_schema=tool["parameters"])
    for tool in work["tools"]
]


async def first_tool(ask):
    request = ModelRequest(parts=[SystemPromptPart(work["system"]), UserPromptPart(ask)])
    parameters = ModelRequestParameters(function_tools=tools)
    reply = await model_request(model, [request], model_request_parameters=parameters)
    return reply.tool_calls[0].tool_name


cases = [Case(name=case["id"], inputs=case["ask"], expected_output=case["expect"]) for case in work["cases"]]
dataset = Dataset(name="work", cases=cases, evaluators=[EqualsExpected()])
report = dataset.evaluate_sync(first_tool, max_concurrency=64, progress=False, repeat=work["repeats"])
print(len(report.cases))
