"""One turn of the conversation, as a graph.

load_session → inject_memory → truncate → call_llm ⇄ tools (back through truncate)
                                              └→ persist_messages → compress_memory
"""

from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from staffdesk.graph.answering import Answering
from staffdesk.graph.prompting import Prompting
from staffdesk.graph.recording import Recording
from staffdesk.graph.services import Services
from staffdesk.graph.state import Context, Input, State

ChatGraph = CompiledStateGraph[State, Context, Input, State]


def build_graph(services: Services, checkpointer: Checkpointer = None) -> ChatGraph:
    """Run it with `{"messages": [...]}` and `context=Context(employee_id)`."""
    recording, prompting, answering = Recording(services), Prompting(services), Answering(services)
    graph = StateGraph(State, Context, input_schema=Input)

    graph.add_node("load_session", recording.load_session)
    graph.add_node("inject_memory", prompting.inject_memory)
    graph.add_node("truncate", prompting.truncate)
    graph.add_node("call_llm", answering.call_llm)
    graph.add_node("tools", answering.tools)
    graph.add_node("persist_messages", recording.persist_messages)
    graph.add_node("compress_memory", recording.compress_memory)

    graph.add_edge(START, "load_session")
    graph.add_edge("load_session", "inject_memory")
    graph.add_edge("inject_memory", "truncate")
    graph.add_edge("truncate", "call_llm")
    graph.add_conditional_edges("call_llm", after_the_model)
    graph.add_edge("tools", "truncate")
    graph.add_edge("persist_messages", "compress_memory")
    graph.add_edge("compress_memory", END)

    return graph.compile(checkpointer, name="assistant")


async def after_the_model(state: State) -> Literal["tools", "truncate", "persist_messages"]:
    match state["outcome"]:
        case "tool_calls":
            return "tools"
        case "refused":  # as too long, or for something in its history: cut it down, once
            return "truncate"
        case _:  # an answer, a stop or a failure: each is recorded
            return "persist_messages"
