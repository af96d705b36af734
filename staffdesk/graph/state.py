"""What goes into the graph, what flows through it, and who it runs for."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.graph import add_messages
from pydantic.json_schema import SkipJsonSchema

from staffdesk.llm.calls import PromptMessage
from staffdesk.memory.notes import Notes
from staffdesk.memory.recall import Passage
from staffdesk.memory.rounds import Round
from staffdesk.persistence.moderation import Place
from staffdesk.persistence.rounds import Admitted
from staffdesk.persistence.usage import Spend
from staffdesk.texts import Language


class Input(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]
    """The last one is the question."""
    conversation_id: NotRequired[str]
    """A stored conversation to go on with, where `messages` carries none."""


class State(TypedDict, total=False):
    messages: Annotated[list[AnyMessage], add_messages]
    """The window and the current turn. Each stored one is stamped with its row."""
    conversation_id: str

    # load_session
    turn: Admitted
    asker: str
    language: Language
    # inject_memory
    notes: Notes
    window: list[Round]
    recalled: list[Passage]
    budget: dict[str, int]
    """The `limit`, and the tokens spent on `summaries`, `facts`, `recall` and `window`."""
    # truncate
    prompt: list[PromptMessage]
    truncated: bool
    # call_llm and tools
    outcome: Literal["tool_calls", "refused", "complete", "cut_off", "stopped", "failed"]
    error: str | None
    prompt_limit: int | None
    """Set once the provider has refused a prompt as too long."""
    suspects: list[Place] | None
    """Set once its moderation has refused a prompt whose history may be the cause."""
    tool_rounds: int
    usage: list[Spend]
    # persist_messages
    memory_due: list[str]
    # compress_memory
    memory_queued: list[str]


TRANSIENT = frozenset(State.__annotations__) - {"messages"}
"""Made anew in each turn, so the product's checkpointer leaves them out."""

Update = State
"""What a node returns: the keys that it changes."""


@dataclass(frozen=True)
class Context:
    employee_id: str = ""
    """From the verified credential. It is in no checkpoint, trace or tool schema."""
    live: SkipJsonSchema[Any] = field(default=None, repr=False)
    """A `LiveTurn`, where the service admitted the turn and is listening to it."""
