"""Makes a small model choose a tool, or choose none, before it says a word.

Left to itself it invents a figure, or says that it has no access, where it should look. Held to a
JSON schema, it has only to pick from a list, which it does well.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from staffdesk.llm.backends import Backend
from staffdesk.llm.calls import Request
from staffdesk.llm.incoming import Incoming
from staffdesk.texts import say

NO_TOOL = "reply"
_CHOICE_TOKENS = 300


class ChoosingBackend:
    def __init__(self, backend: Backend) -> None:
        self.name = backend.name
        self._backend = backend

    async def stream(self, request: Request, incoming: Incoming) -> None:
        if request.tools:  # the same list in every call, for the prefix cache
            request = replace(request, tools=[*request.tools, _no_tool()])
        is_question = request.purpose == "chat" and request.messages[-1]["role"] == "user"
        if not (is_question and request.tools) or request.must_answer:
            await self._backend.stream(request, incoming)
            return

        choice = Incoming(lambda _: None, lambda: None, lambda: None)
        choosing = replace(request, schema=one_call(request.tools), max_tokens=_CHOICE_TOKENS)
        await self._backend.stream(choosing, choice)
        reply = choice.reply()
        call = {"name": NO_TOOL} if reply.cut_off else json.loads(reply.text)
        if call["name"] == NO_TOOL:
            await self._backend.stream(replace(request, must_answer=True), incoming)
        else:
            incoming.add_call(0, None, call["name"], json.dumps(call["arguments"]))
            incoming.finish("tool_calls")
        counts = zip(choice.usage or (0, 0, 0), incoming.usage or (0, 0, 0), strict=True)
        prompt, cached, completion = map(sum, counts)
        incoming.usage = (prompt, cached, completion)


def one_call(tools: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The JSON schema of a call to any one of the tools."""
    return {
        "anyOf": [
            {
                "type": "object",
                "properties": {
                    "name": {"const": tool["function"]["name"]},
                    "arguments": tool["function"]["parameters"] | {"additionalProperties": False},
                },
                "required": ["name", "arguments"],
            }
            for tool in tools
        ]
    }


def _no_tool() -> dict[str, Any]:
    about = f"{say('en', 'prompt.no_tool')} {say('zh', 'prompt.no_tool')}"
    nothing = {"properties": {}, "type": "object"}
    return {
        "type": "function",
        "function": {"name": NO_TOOL, "description": about, "parameters": nothing},
    }
