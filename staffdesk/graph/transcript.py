"""Stored rows as LangChain messages in state, and those messages as rounds.

A stored message carries a stamp in its `response_metadata`. The newest stamp says which row, of
which conversation, the state has reached; so the state needs nothing but `messages` to go on.
"""

from collections.abc import Sequence
from typing import NotRequired, TypedDict, cast

import orjson
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from staffdesk.llm.calls import ToolCall
from staffdesk.llm.tokens import count_tokens
from staffdesk.memory.rounds import MESSAGE_OVERHEAD, Round, cost_of
from staffdesk.persistence.messages import Exchange, Message
from staffdesk.persistence.rounds import Admitted

_OLD_RESULT_CHARS = 100
_OLD_ARGUMENT_CHARS = 500
_INTERRUPTED = " […]"


class Stamp(TypedDict):
    session_id: str
    message_id: int
    round: int
    tokens: int
    day: str
    erasures: int
    window_base: int
    status: NotRequired[str]
    text: NotRequired[str]
    """The stored answer, where it also holds what was said ahead of a tool call."""


def stamp_of(message: AnyMessage) -> Stamp | None:
    return cast(Stamp | None, message.response_metadata.get("stored"))


def stamped(message: AnyMessage, row: Message, turn: Admitted) -> AnyMessage:
    stamp = Stamp(
        session_id=row.session_id,
        message_id=row.id,
        round=row.round,
        tokens=cost_of(row),
        day=row.created_at.astimezone(turn.question.created_at.tzinfo).date().isoformat(),
        erasures=turn.erasures,
        window_base=turn.remembered.context.window_base_round,
    )
    if row.status != "complete":
        stamp["status"] = row.status
    if row.role == "ASSISTANT" and row.content != message.content:
        stamp["text"] = row.content
    content = row.content if row.role == "USER" else message.content
    return message.model_copy(update={"content": content, "response_metadata": {"stored": stamp}})


def from_rows(
    pair: Sequence[Message], turn: Admitted, held: Sequence[AnyMessage]
) -> list[AnyMessage]:
    """The messages that state holds of this round keep their ids, even in a branch, where the
    rows are copies: an enclosing agent would take new ids for new messages."""
    if sum(stamp_of(message) is not None for message in held) == len(pair):
        rows = iter(pair)
        return [stamped(m, next(rows), turn) if stamp_of(m) else m for m in held]
    question, *answered = pair
    restored = [stamped(HumanMessage(question.content), question, turn)]
    for answer in answered:
        if exchanges := answer.exchanges:
            calls = [{"id": e["id"], "name": e["name"], "args": e["arguments"]} for e in exchanges]
            restored.append(AIMessage("", tool_calls=calls))
            restored += [ToolMessage(e["result"], tool_call_id=e["id"]) for e in exchanges]
        restored.append(stamped(AIMessage(answer.content), answer, turn))
    return restored


def grouped(messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Each user's message with what follows it."""
    groups: list[list[AnyMessage]] = []
    for message in messages:
        if message.type == "human" or not groups:
            groups.append([])
        groups[-1].append(message)
    return groups


def groups_of(session_ids: Sequence[str], messages: Sequence[AnyMessage]) -> list[list[AnyMessage]]:
    """Only these conversations' rounds: an enclosing agent's thread may hold a colleague's."""
    stamps = ((group, stamp_of(group[0])) for group in grouped(messages))
    return [group for group, stamp in stamps if stamp and stamp["session_id"] in session_ids]


def newest_stamp(messages: Sequence[AnyMessage]) -> Stamp | None:
    return next(filter(None, map(stamp_of, reversed(messages))), None)


def as_round(group: Sequence[AnyMessage]) -> Round | None:
    """None for messages that were never stored, such as those of an enclosing agent."""
    if (asked := stamp_of(group[0])) is None:
        return None
    question = str(group[0].content)
    for end, message in enumerate(group[1:], 1):
        if answered := stamp_of(message):
            text = answered.get("text", str(message.content))
            tools = tuple(
                _as_old(call, str(result.content), answered["day"])
                for call, result in tool_uses(group[:end])
            )
            text += _INTERRUPTED if "status" in answered else ""
            tokens = asked["tokens"] + answered["tokens"] + 3 * ("status" in answered)
            return Round(asked["round"], question, text, tokens, tools)
    return Round(asked["round"], question, None, asked["tokens"] + MESSAGE_OVERHEAD + 3)


def tool_uses(group: Sequence[AnyMessage]) -> list[tuple[ToolCall, ToolMessage]]:
    """Results follow their calls in order."""
    calls = (call for m in group if isinstance(m, AIMessage) for call in m.tool_calls)
    results = (message for message in group if isinstance(message, ToolMessage))
    return [
        (ToolCall(result.tool_call_id, call["name"], call["args"]), result)
        for call, result in zip(calls, results, strict=False)
    ]


def as_exchange(call: ToolCall, result: ToolMessage, day: str) -> Exchange:
    shown, old = _as_old(call, str(result.content), day)
    later = count_tokens(shown.name + orjson.dumps(shown.arguments).decode() + old)
    return Exchange(
        id=call.id,
        name=call.name,
        arguments=call.arguments,
        result=str(result.content),
        failed=result.status == "error",
        tokens=later + 2 * MESSAGE_OVERHEAD,
    )


def _as_old(call: ToolCall, result: str, day: str) -> tuple[ToolCall, str]:
    """Shrunk and dated, so that the model looks a record up again rather than repeat it."""
    if len(str(call.arguments)) > _OLD_ARGUMENT_CHARS:
        call = ToolCall(call.id, call.name, {})
    start = result if len(result) <= _OLD_RESULT_CHARS else result[:_OLD_RESULT_CHARS] + "…"
    return call, f"[old result of {day}; call again for figures] {start}"
