"""The two ways to reach a model. Both only stream; `client` does everything else, once."""

import json
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any, Protocol, cast

import httpx2
import openai
import orjson
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.runnables import Runnable
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import BaseChatOpenAI
from langgraph.constants import TAG_NOSTREAM

from staffdesk.llm.calls import Request
from staffdesk.llm.failures import ModelFailure, failure_of, refusal
from staffdesk.llm.incoming import Incoming
from staffdesk.llm.providers import Profile

logger = logging.getLogger(__name__)

# Between reads of a stream. It is shorter than a reader can see, and lets a quick model's chunks
# share one trip through the server.
_PAUSE_SECONDS = 0.025


class Backend(Protocol):
    name: str

    async def stream(self, request: Request, incoming: Incoming) -> None: ...


class LeanBackend:
    """Reads the lines of a `ChatOpenAI`'s own stream.

    `astream` builds message objects and fires callbacks for every chunk, which costs more CPU than
    the rest of a turn together.
    """

    def __init__(self, model: ChatOpenAI, profile: Profile) -> None:
        self.name = model.model_name
        self._post = model.root_async_client.post
        self._profile = profile
        self._unwanted: frozenset[str] = frozenset()

    async def stream(self, request: Request, incoming: Incoming) -> None:
        """An option that the provider refuses by name is left out, from then on."""
        body = {k: v for k, v in self._body(request).items() if k not in self._unwanted}
        try:
            await self._send(body, incoming)
        except openai.APIStatusError as error:
            optional = body.keys() & {*self._profile.body, "stream_options", "tool_choice"}
            named = {option for option in optional if option in str(error)}
            if not named or failure_of(error).code != "model_rejected":
                raise
            await self._send({k: v for k, v in body.items() if k not in named}, incoming)
            self._unwanted |= named

    async def _send(self, body: dict[str, object], incoming: Incoming) -> None:
        # Given as bytes, the messages and tools are not walked again by the SDK.
        content = orjson.dumps({**body, "model": self.name, "stream": True})
        response = await self._post(
            "/chat/completions", cast_to=httpx2.Response, content=content, stream=True
        )
        async with aclosing(response):
            rest = b""
            async for received in response.aiter_bytes():
                # Not `aiter_lines`, which also breaks at U+2028 and its kin inside a JSON string.
                *lines, rest = (rest + received).split(b"\n")
                for line in lines:
                    _read(line, incoming)
                if incoming.said and not incoming.finish_reason:
                    await response.extensions["pause"](_PAUSE_SECONDS)
            _read(rest, incoming)

    def _body(self, request: Request) -> dict[str, object]:
        body = {
            **self._profile.body,
            "messages": self._profile.prompt(request.messages),
            "stream_options": {"include_usage": True},
        }
        if request.tools:
            body["tools"] = request.tools
        if request.tools and request.must_answer:
            body["tool_choice"] = "none"
        if request.must_answer:
            body |= self._profile.no_calls
        if request.max_tokens:
            body[self._profile.length_field] = request.max_tokens
        if request.schema and self._profile.json_mode == "json_schema":
            schema = {"name": request.purpose, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema:
            body["response_format"] = {"type": "json_object"}
        return body


def _read(line: bytes, incoming: Incoming) -> None:
    if not line.startswith(b"data:") or (data := line[5:].strip()) in (b"", b"[DONE]"):
        return
    try:
        chunk = _parsed(data)
    except ValueError:
        raise ModelFailure("model_cut_off") from None
    if error := chunk.get("error"):
        raise refusal(None, str(error))
    for choice in chunk.get("choices") or ():
        delta = choice.get("delta") or {}
        if text := delta.get("content") or delta.get("refusal"):
            incoming.add_text(text)
        if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
            incoming.add_reasoning(reasoning)
        for call in delta.get("tool_calls") or ():
            function = call.get("function") or {}
            incoming.add_call(
                call.get("index"), call.get("id"), function.get("name"), function.get("arguments")
            )
        if reason := choice.get("finish_reason"):
            incoming.finish(reason)
    if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        incoming.usage = (usage["prompt_tokens"], cached, usage.get("completion_tokens") or 0)


def _parsed(data: bytes) -> Any:
    try:
        return orjson.loads(data)
    except ValueError:  # it refuses half a character, which `Incoming` can join to its other half
        return json.loads(data.decode(errors="replace"))


class LangChainBackend:
    """Any LangChain chat model, with its callbacks and tracing."""

    def __init__(self, model: BaseChatModel) -> None:
        named = getattr(model, "model_name", None) or getattr(model, "model", None)
        self.name = str(named or type(model).__name__)
        self._model = model

    async def stream(self, request: Request, incoming: Incoming) -> None:
        # The graph streams the cleaned text itself; the tag keeps it from being sent twice.
        stream = self._bound(request).astream(request.messages, {"tags": [TAG_NOSTREAM]})
        async with aclosing(cast(AsyncGenerator[AIMessage], stream)) as chunks:
            async for chunk in chunks:
                _take(chunk, incoming)
        if not isinstance(self._model, BaseChatOpenAI):  # others need not give a reason
            incoming.finish(incoming.finish_reason or "stop")

    def _bound(self, request: Request) -> Runnable[LanguageModelInput, Any]:
        if not request.tools:
            return self._model
        try:
            choice = (
                "none" if request.must_answer and isinstance(self._model, BaseChatOpenAI) else None
            )
            return self._model.bind_tools([dict(t) for t in request.tools], tool_choice=choice)
        except NotImplementedError:
            logger.warning("%s cannot call tools, so it cannot read any records", self.name)
            return self._model


def _take(chunk: AIMessage, incoming: Incoming) -> None:
    if text := str(chunk.text):
        incoming.add_text(text)
    if reasoning := chunk.additional_kwargs.get("reasoning_content"):
        incoming.add_reasoning(reasoning)
    if isinstance(chunk, AIMessageChunk):
        for part in chunk.tool_call_chunks:
            incoming.add_call(part["index"], part["id"], part["name"], part["args"])
    else:  # a model that does not stream
        calls: list[tuple[str | None, str | None, str | None]] = [
            *((call["id"], call["name"], json.dumps(call["args"])) for call in chunk.tool_calls),
            *((call["id"], call["name"], call["args"]) for call in chunk.invalid_tool_calls),
        ]
        for index, call in enumerate(calls):
            incoming.add_call(index, *call)
    about = chunk.response_metadata
    if reason := about.get("finish_reason") or about.get("stop_reason") or about.get("done_reason"):
        incoming.finish(str(reason).lower())
    if usage := chunk.usage_metadata:
        prompt, cached, completion = incoming.usage or (0, 0, 0)
        incoming.usage = (
            prompt + usage["input_tokens"],
            cached + usage.get("input_token_details", {}).get("cache_read", 0),
            completion + usage["output_tokens"],
        )
