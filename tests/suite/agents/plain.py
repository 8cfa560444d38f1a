"""An agent with no framework. The tests change it through its environment, or edit its text."""

import json
import os
import pathlib
import sys
import urllib.request


def post(body):
    address = os.environ.get("FIXED_URL") or os.environ["OPENAI_BASE_URL"]
    request = urllib.request.Request(f"{address}/chat/completions", data=json.dumps(body).encode())
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]


def function(name, description):
    return {"type": "function", "function": {"name": name, "description": description}}


ask = sys.argv[1] if len(sys.argv) > 1 else input()
with pathlib.Path("starts.log").open("a") as log:
    print(os.environ["OPENAI_API_KEY"], file=log)
title = post({"model": "small", "messages": [{"role": "user", "content": f"A title for: {ask}"}]})["content"]
system = "You help with orders."
messages = [
    {"role": "system", "content": system},
    {"role": "user", "content": "The shop is in Oslo."},
    {"role": "user", "content": f"<question>{ask}</question>"},
]
tools = [function("get_order", "Look up an order."), function("refund_order", "Give the customer their money back.")]
post({"model": "m", "temperature": 0.5, "user": "u-81723", "messages": messages, "tools": tools})
pathlib.Path("went-on.log").touch()
