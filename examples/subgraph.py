"""Make the graph one node of a larger LangGraph agent. Run `staffdesk init --demo` first."""

import asyncio
from typing import Any, Literal

from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from staffdesk import Assistant
from staffdesk.graph import Context, build_graph


def open_ticket(state: MessagesState) -> MessagesState:
    """Stands for the rest of your agent."""
    return {"messages": [AIMessage(f"Passed to IT: {state['messages'][-1].text[4:]}")]}


def route(state: MessagesState) -> Literal["it", "hr"]:
    return "it" if state["messages"][-1].text.startswith("/it ") else "hr"


def build_helpdesk(assistant: Assistant) -> Any:
    helpdesk = StateGraph(MessagesState, Context)
    helpdesk.add_node("hr", build_graph(assistant.services, checkpointer=False))
    helpdesk.add_node("it", open_ticket)
    helpdesk.add_conditional_edges(START, route)
    return helpdesk.compile(InMemorySaver())


async def main() -> None:
    async with Assistant() as assistant:
        helpdesk, thread = build_helpdesk(assistant), {"configurable": {"thread_id": "1"}}
        for text in ("Was I late this month?", "/it My screen flickers", "And last month?"):
            state = await helpdesk.ainvoke({"messages": [text]}, thread, context=Context("E001"))
            print(state["messages"][-1].text)


if __name__ == "__main__":
    asyncio.run(main())
