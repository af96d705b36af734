"""What goes to a model and what comes back, whichever way it is reached."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

PromptMessage = dict[str, Any]
"""A message in the OpenAI chat format."""


@dataclass(frozen=True)
class Request:
    purpose: Literal["chat", "memory"]
    messages: Sequence[PromptMessage]
    tools: Sequence[Mapping[str, Any]] = ()
    must_answer: bool = False
    """The tools stay in the prompt, for its cached prefix, but may not be called."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the reply."""
    max_tokens: int | None = None


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]
    fault: str | None = None
    """The code of the error that keeps this call from running."""


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    reasoning: str = ""
    """Never shown. Some providers want it back within a round of tool calls."""
