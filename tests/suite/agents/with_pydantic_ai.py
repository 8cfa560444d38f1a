import sys

from pydantic_ai import Agent

agent = Agent(sys.argv[2], instructions="You help with orders.")


@agent.tool_plain(name="get_order")
def look_up(number: int) -> str:
    """Look up an order."""
    raise SystemExit("a tool ran")


Agent(sys.argv[2]).run_sync("Think of a title.")
agent.run_sync(sys.argv[1])
