import sys

from agents import Agent, Runner, function_tool


@function_tool
def get_order(number: int) -> str:
    """Look up an order."""
    raise SystemExit("a tool ran")


@function_tool
def refund_order(number: int) -> str:
    """Give the customer their money back."""
    raise SystemExit("a tool ran")


billing = Agent(name="Billing", instructions="You handle refunds.", tools=[refund_order], model="m")
desk = Agent(name="Desk", instructions="You help with orders.", tools=[get_order], handoffs=[billing], model="m")
Runner.run_sync(billing if "--billing" in sys.argv else desk, sys.argv[1])
