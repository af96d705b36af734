"""The parts of a prompt, in the OpenAI chat format."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime

import orjson
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage

from staffdesk.hr.records import Person
from staffdesk.llm.calls import PromptMessage, ToolCall
from staffdesk.llm.tokens import clip
from staffdesk.memory.rounds import Round
from staffdesk.texts import Language, language_of, say

_TOOL_RESULT_TOKENS = 6000
_TAG = re.compile(r"<(?=\s*/?\s*memory\b)", re.IGNORECASE)
_TELLS_LANGUAGE = re.compile(r"[\u3400-\u9fff]|[A-Za-z]{2,}\W+[A-Za-z]{2,}")


def language_for(messages: Sequence[AnyMessage]) -> Language:
    """That of the newest question which has one: "3" or "ok" changes nothing."""
    questions = (str(m.content)[:2000] for m in reversed(messages) if m.type == "human")
    return language_of(next(filter(_TELLS_LANGUAGE.search, questions), ""))


def describe_asker(person: Person) -> str:
    details = (person.label, person.alias, person.id, person.department, person.title)
    return ", ".join(dict.fromkeys(filter(None, details)))


def system_message(
    language: Language, company: str, asker: str, settled: str, coaching: str = ""
) -> PromptMessage:
    """Ordered by how rarely each part changes, since providers bill a repeated start for less."""
    parts = [
        coaching or say(language, "prompt.instructions"),
        say(language, "prompt.asker", asker=", ".join(filter(None, (asker, company)))),
    ]
    return {"role": "system", "content": "\n".join(parts + [_quoted(settled)] * bool(settled))}


def coaching(language: Language, now: datetime) -> str:
    """A small model's instructions. Beside the question, it would take the date for part of it."""
    return f"{say(language, 'prompt.answer')}\n{today(language, now)}"


def today(language: Language, now: datetime) -> str:
    weekday = say(language, "prompt.weekdays").split()[now.weekday()]
    return say(language, "prompt.today", date=now.date().isoformat(), weekday=weekday)


def preface(language: Language, date: str, fresh: str, recalled: str) -> str:
    """What changes with every turn. It goes ahead of the question, and is never stored."""
    parts = [date, fresh]
    if recalled:
        parts += [say(language, "memory.recalled"), recalled]
    return _quoted("\n".join(filter(None, parts))) + "\n" if any(parts) else ""


def past_rounds(rounds: Iterable[Round]) -> list[PromptMessage]:
    prompt: list[PromptMessage] = []
    for each in rounds:
        prompt.append({"role": "user", "content": each.question})
        if each.tools:
            # Numbered afresh: a provider may have used one id in two rounds of calls.
            ids = [f"call{each.number % 1000:03}{n:02}" for n in range(len(each.tools))]
            used = list(zip(ids, each.tools, strict=True))
            prompt.append(_calling("", [ToolCall(i, c.name, c.arguments) for i, (c, _) in used]))
            prompt += [{"role": "tool", "tool_call_id": i, "content": old} for i, (_, old) in used]
        # Even where the turn failed: some chat templates refuse two questions in a row.
        prompt.append({"role": "assistant", "content": each.answer or "[…]"})
    return prompt


def current_turn(messages: Sequence[AnyMessage]) -> list[PromptMessage]:
    question, *exchanges = messages
    prompt: list[PromptMessage] = [{"role": "user", "content": str(question.content)}]
    for message in exchanges:
        if isinstance(message, ToolMessage):
            result = clip(str(message.content), _TOOL_RESULT_TOKENS)
            prompt.append({"role": "tool", "tool_call_id": message.tool_call_id, "content": result})
        elif isinstance(message, AIMessage) and message.tool_calls:
            calls = [ToolCall(c["id"] or "", c["name"], c["args"]) for c in message.tool_calls]
            prompt.append(_calling(str(message.content), calls))
            if reasoning := message.additional_kwargs.get("reasoning_content"):
                prompt[-1]["reasoning_content"] = reasoning
    return prompt


def _calling(text: str, calls: Sequence[ToolCall]) -> PromptMessage:
    return {
        "role": "assistant",
        "content": text,
        "tool_calls": [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": orjson.dumps(call.arguments).decode()},
            }
            for call in calls
        ],
    }


def _quoted(text: str) -> str:
    """Remembered text is data. It cannot close the block that marks it so."""
    return f"<memory>\n{_TAG.sub('‹', text)}\n</memory>"
