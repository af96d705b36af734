"""Splits a small model's turn in two: choose a tool, or none; then put the result into words.

Left to itself it invents a figure, or says that it has no access, where it should look. Held to a
JSON schema after worked examples, it picks well. The examples are kept from the second call,
where they would set the answer's language.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from staffdesk.llm.backends import Backend
from staffdesk.llm.calls import PromptMessage, Request
from staffdesk.llm.incoming import Incoming
from staffdesk.llm.tokens import clip
from staffdesk.texts import Language, catalogue, language_of, say

NO_TOOL = "reply"
_CHOICE_TOKENS = 300
_QUESTION_TOKENS = 400
_ANSWER_TOKENS = 80
_MEMORY = re.compile(r"\A<memory>\n.*?\n</memory>\n", re.DOTALL)

Function = Mapping[str, Any]


class ChoosingBackend:
    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self._backend = backend

    async def stream(self, request: Request, incoming: Incoming) -> None:
        if not request.tools:
            await self._backend.stream(request, incoming)
            return
        answering = replace(
            request, messages=_for_the_answer(request.messages), tools=(), must_answer=True
        )
        if request.must_answer or request.messages[-1]["role"] != "user":
            await self._backend.stream(answering, incoming)
            return

        choice = Incoming(lambda _: None, lambda: None, lambda: None)
        await self._backend.stream(_choosing(request), choice)
        name, arguments = _chosen(choice.reply().text)
        if name == NO_TOOL:
            await self._backend.stream(answering, incoming)
        else:
            incoming.add_call(0, None, name, json.dumps(arguments))
            incoming.finish("tool_calls")
        counts = zip(choice.usage or (0, 0, 0), incoming.usage or (0, 0, 0), strict=True)
        prompt, cached, completion = map(sum, counts)
        incoming.usage = (prompt, cached, completion)


def worked_examples() -> list[tuple[str, str]]:
    """Each is a message, and the choice that it calls for."""
    lines = "\n".join(catalogue(language)["prompt.examples"] for language in ("zh", "en"))
    return [(said, call) for said, call in (line.split(" → ") for line in lines.splitlines())]


def _choosing(request: Request) -> Request:
    """It names no employee, language or date, so that one cached start serves every turn."""
    texts = catalogue("en")
    no_tool = {"name": NO_TOOL, "description": texts["prompt.no_tool"], "parameters": {}}
    functions = {f["name"]: f for f in (*(tool["function"] for tool in request.tools), no_tool)}
    examples = [(said, call) for said, call in worked_examples() if _chosen(call)[0] in functions]
    shown = {_chosen(call)[0] for _, call in examples}
    listed = (_line(function, name in shown) for name, function in functions.items())
    messages = [{"role": "system", "content": "\n".join([texts["prompt.choose"], *listed])}]
    for said, call in [*examples, *_choices_so_far(request.messages)]:
        messages += [{"role": "user", "content": said}, {"role": "assistant", "content": call}]
    return Request(
        request.purpose,
        messages[:-1],
        schema={"anyOf": list(map(_call_schema, functions.values()))},
        max_tokens=request.max_tokens or _CHOICE_TOKENS,
    )


def _line(function: Function, has_example: bool) -> str:
    arguments = function["parameters"].get("properties", {})
    about = ", ".join(arguments) if has_example else json.dumps(arguments, ensure_ascii=False)
    return f"- {function['name']}({about}): {function.get('description', '')}"


def _call_schema(function: Function) -> dict[str, Any]:
    closed = {"type": "object", "properties": {}, "additionalProperties": False}
    name, arguments = function["name"], closed | function["parameters"]
    return closed | {"properties": {name: arguments}, "required": [name]}


def _choices_so_far(messages: Sequence[PromptMessage]) -> list[tuple[str, str]]:
    """The conversation in the examples' form. Only the last answer is shown, for "his email"."""
    rounds: list[tuple[str, str]] = []
    answer = ""
    for message in messages:
        if message["role"] == "user":
            rounds.append((_said(message), json.dumps({NO_TOOL: {}})))
        elif rounds and (calls := message.get("tool_calls")):
            function = calls[0]["function"]
            call = {function["name"]: json.loads(function["arguments"])}
            rounds[-1] = (rounds[-1][0], json.dumps(call, ensure_ascii=False))
        elif message["role"] == "assistant":
            answer = " ".join(clip(message["content"], _ANSWER_TOKENS).split())
    if answer:
        rounds[-1] = (f"[{answer}] {rounds[-1][0]}", "")
    return rounds


def _chosen(text: str) -> tuple[str, Any]:
    """A choice that broke off is no choice."""
    try:
        [(name, arguments)] = json.loads(text).items()
    except ValueError, AttributeError:
        return NO_TOOL, {}
    return name, arguments


def _for_the_answer(messages: Sequence[PromptMessage]) -> list[PromptMessage]:
    """Without earlier calls, which a small model would imitate."""
    asked = max(i for i, message in enumerate(messages) if message["role"] == "user")
    spoken = [m for m in messages[:asked] if m["role"] != "tool" and "tool_calls" not in m]
    if messages[-1]["role"] != "tool":
        return [*spoken, *messages[asked:]]
    # It would keep to the language of its last answer, and recite all of the result.
    system, *earlier = spoken
    language = language_of(system["content"].partition("\n")[0])
    if any(language_of(message["content"]) != language for message in earlier):
        earlier = []
    again = say(language, "prompt.ask_again", question=_said(messages[asked]))
    turn = [_relabelled(m, language) if m["role"] == "tool" else m for m in messages[asked:]]
    return [system, *earlier, *turn, {"role": "user", "content": again}]


def _relabelled(result: PromptMessage, language: Language) -> PromptMessage:
    """Left to translate a field's name, it has reported days present as days absent.

    A field with an empty label is for cards, and is left out.
    """
    pairs = (pair.partition("=") for pair in catalogue(language)["prompt.labels"].split())
    labels = {name: label for name, _, label in pairs}

    def renamed(fields: dict[str, Any]) -> dict[str, Any]:
        return {
            label: labels.get(str(value)) or value if name in ("kind", "unit") else value
            for name, value in fields.items()
            if (label := labels.get(name, name))
        }

    with suppress(ValueError):  # a result that was cut short stays as it is
        content = json.loads(result["content"], object_hook=renamed)
        return {**result, "content": json.dumps(content, ensure_ascii=False)}
    return result


def _said(question: PromptMessage) -> str:
    return clip(_MEMORY.sub("", question["content"]), _QUESTION_TOKENS)
