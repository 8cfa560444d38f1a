"""The standard work in Arcade's evals."""

import asyncio
import json
from pathlib import Path

from arcade_evals import EvalSuite, ExpectedMCPToolCall
from openai import AsyncOpenAI

work = json.loads(Path("work.json").read_text())
suite = EvalSuite(name="work", system_message=work["system"], max_concurrent=64)
suite.add_tool_definitions(
    [{"name": t["name"], "description": t["description"], "inputSchema": t["parameters"]} for t in work["tools"]]
)
for case in work["cases"]:
    suite.add_case(case["id"], case["ask"], [ExpectedMCPToolCall(case["expect"], {})])
results = asyncio.run(suite.run(AsyncOpenAI(), "gpt-4o-mini", num_runs=work["repeats"]))
print(len(results["cases"]) * work["repeats"])
