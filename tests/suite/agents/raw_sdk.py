"""An agent on a vendor's own SDK. It streams a request for a title, and then its own."""

import sys

ask, wire = sys.argv[1:]
messages = [{"role": "user", "content": ask}]
SYSTEM = "You help with orders."
SCHEMA = {"type": "object", "properties": {"id": {"type": "integer"}}}
TOOL = {"name": "get_order", "description": "Look up an order."}

if wire == "chat":
    from openai import OpenAI

    create = OpenAI().chat.completions.create
    list(create(model="m", messages=messages, stream=True))
    tools = [{"type": "function", "function": TOOL | {"parameters": SCHEMA}}]
    list(create(model="m", messages=[{"role": "system", "content": SYSTEM}, *messages], tools=tools, stream=True))
elif wire == "responses":
    from openai import OpenAI

    create = OpenAI().responses.create
    list(create(model="m", input=ask, stream=True))
    tools = [TOOL | {"type": "function", "parameters": SCHEMA}]
    list(create(model="m", input=ask, instructions=SYSTEM, tools=tools, stream=True))
elif wire == "anthropic":
    from anthropic import Anthropic

    create = Anthropic().messages.create
    list(create(model="m", max_tokens=99, messages=messages, stream=True))
    tools = [TOOL | {"input_schema": SCHEMA}]
    list(create(model="m", max_tokens=99, messages=messages, system=SYSTEM, tools=tools, stream=True))
else:
    from google import genai

    client = genai.Client()
    list(client.models.generate_content_stream(model="m", contents=ask))
    config = {"system_instruction": SYSTEM, "tools": [{"function_declarations": [TOOL | {"parameters": SCHEMA}]}]}
    list(client.models.generate_content_stream(model="m", contents=ask, config=config))
