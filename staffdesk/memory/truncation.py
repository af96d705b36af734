"""L3: cuts a prompt that would pass the limit down to its last messages. No model call, no I/O."""

from collections.abc import Sequence

from staffdesk.llm.calls import PromptMessage
from staffdesk.llm.tokens import clip, count_tokens, longest_that_fits
from staffdesk.memory.rounds import MESSAGE_OVERHEAD

_SHORTEST_MESSAGE = 100  # tokens


def size(message: PromptMessage) -> int:
    calls = (call["function"] for call in message.get("tool_calls", ()))
    called = sum(count_tokens(call["name"] + call["arguments"]) for call in calls)
    return count_tokens(message["content"]) + called + MESSAGE_OVERHEAD


def last_messages(
    earlier: Sequence[PromptMessage], current: Sequence[PromptMessage], count: int
) -> tuple[list[PromptMessage], list[PromptMessage]]:
    """The last `count` of the earlier messages and the current turn's, in the same two parts.

    The current question always stays, and a tool call stays or goes with all of its results.
    """
    question, *exchanges = current
    start = max(0, len(exchanges) - max(count - 1, 1))
    while start and exchanges[start]["role"] == "tool":
        start -= 1
    kept = [question, *exchanges[start:]]
    spoken = [m for m in earlier if m["role"] != "tool" and "tool_calls" not in m]
    before = spoken[max(0, len(spoken) - (count - len(kept))) :]
    while before and before[0]["role"] != "user":  # chat templates want the user to speak first
        del before[0]
    return before, kept


def shortened(messages: Sequence[PromptMessage], tokens: int) -> list[PromptMessage]:
    """The same messages, with the longest cut until they all fit."""
    sizes = [size(message) for message in messages]
    longest = max(longest_that_fits(sizes, tokens) - MESSAGE_OVERHEAD, _SHORTEST_MESSAGE)
    return [{**message, "content": clip(message["content"], longest)} for message in messages]
