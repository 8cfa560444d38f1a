import sys

from langchain.agents import create_agent
from langchain.chat_models import init_chat_model


def get_order(number: int) -> str:
    """Look up an order."""
    raise SystemExit("a tool ran")


def refund_order(number: int) -> str:
    """Give the customer their money back."""
    raise SystemExit("a tool ran")


model = init_chat_model(sys.argv[2])
for _ in model.stream("Think of a title."):
    pass
agent = create_agent(model, tools=[get_order, refund_order], system_prompt="You help with orders.")
agent.invoke({"messages": [{"role": "user", "content": sys.argv[1]}]})
