"""The nodes in which the model speaks and its tools run."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage, ToolCall, ToolMessage
from langgraph.runtime import Runtime

from staffdesk.errors import Invalid
from staffdesk.graph import transcript
from staffdesk.graph.events import tool_events
from staffdesk.graph.live import Stop, live_turn, token_sink
from staffdesk.graph.recording import PARAGRAPH
from staffdesk.graph.services import Services
from staffdesk.graph.state import Context, State, Update
from staffdesk.llm.calls import Reply, Request
from staffdesk.llm.failures import ModelFailure
from staffdesk.memory import truncation
from staffdesk.persistence import moderation
from staffdesk.persistence.usage import Spend
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import ToolResult

_MOST_CALLS = 12  # in one round


@dataclass(frozen=True)
class Answering:
    services: Services

    async def call_llm(self, state: State, runtime: Runtime[Context]) -> Update:
        """Stream from the model. Once the rounds of tool calls are used up, it must answer."""
        message_id, spent = str(uuid4()), list(state["usage"])
        live, send = live_turn(runtime), token_sink(runtime, message_id)
        current = transcript.grouped(state["messages"])[-1]
        has_spoken = any(message.type == "ai" and message.content for message in current)
        said: list[str] = []

        def on_text(text: str) -> None:
            if live and has_spoken and not said:
                send(PARAGRAPH)
            said.append(text)
            send(text)

        capped = state["tool_rounds"] >= self.services.settings.tool_rounds
        request = Request("chat", state["prompt"], self.services.toolbox.schemas, capped)
        reply = None
        try:
            async with (live.stop if live else Stop()).cuts_short():
                reply = await self._reply(request, spent, on_text)
        except ModelFailure as failure:
            if not said and (remedy := await self._remedy(state, failure)):
                return {**remedy, "outcome": "refused", "usage": spent}
            return {"outcome": "failed", "error": failure.code, "usage": spent}

        if reply is None:
            partial = AIMessage("".join(said), id=message_id)
            return {"messages": [partial], "outcome": "stopped", "usage": spent}
        update: Update = {"messages": [_message(reply, message_id)], "usage": spent}
        if reply.tool_calls:
            return {**update, "outcome": "tool_calls"}
        return {**update, "outcome": "cut_off" if reply.cut_off else "complete"}

    async def _reply(
        self, request: Request, spent: list[Spend], on_text: Callable[[str], None]
    ) -> Reply:
        reply = await self.services.model.call(request, spent, on_text)
        if not request.must_answer:
            return reply
        if not reply.text.strip():  # some servers ignore `tool_choice`
            more = await self.services.model.call(replace(request, tools=()), spent, on_text)
            reply = replace(more, text=reply.text + more.text)
        if not reply.text.strip():
            raise ModelFailure("model_no_answer")
        return replace(reply, tool_calls=())

    async def _remedy(self, state: State, failure: ModelFailure) -> Update | None:
        """What `truncate` should do differently, if a smaller prompt may yet be accepted."""
        if failure.code == "model_too_long" and state["prompt_limit"] is None:
            return {"prompt_limit": self._smaller_limit(state, failure)}
        if failure.code == "model_moderation" and state["suspects"] is None:
            here, read = state["conversation_id"], self.services.database.read
            shown = {(here, each.number) for each in state["window"]}
            shown |= {(passage.session_id, passage.round) for passage in state["recalled"]}
            if (suspects := await read(moderation.suspects, here, shown)) is not None:
                return {"suspects": suspects}
        return None

    def _smaller_limit(self, state: State, failure: ModelFailure) -> int:
        """The provider counts tokens its own way, so stay well under what it refused or states."""
        refused = self.services.toolbox.schema_tokens + sum(map(truncation.size, state["prompt"]))
        stated = failure.context_tokens
        return min(refused, stated) * 3 // 4 if stated else refused // 2

    async def tools(self, state: State, runtime: Runtime[Context]) -> Update:
        """Run the calls as the signed-in employee. Every call gets a result, even a failed one."""
        asking, live = state["messages"][-1], live_turn(runtime)
        assert isinstance(asking, AIMessage)
        employee_id = live.person.id if live else await self._employee_id(runtime)
        caller = Caller(employee_id, self.services.now(), state["language"])
        faults = asking.additional_kwargs.get("faults", {})
        done: dict[int, ToolResult] = {}

        async def run(position: int, call: ToolCall) -> None:
            if fault := "too_many_calls" if position >= _MOST_CALLS else faults.get(call["id"]):
                done[position] = ToolResult.refusal(Invalid(fault), caller)
            else:
                done[position] = await self.services.toolbox.run(call["name"], call["args"], caller)

        async with (live.stop if live else Stop()).cuts_short():
            await asyncio.gather(*(run(*each) for each in enumerate(asking.tool_calls)))

        results: list[AnyMessage] = []
        for position, call in enumerate(asking.tool_calls):
            result = done.get(position) or ToolResult.refusal(Invalid("tool_stopped"), caller)
            status = "error" if result.failed else "success"
            results.append(
                ToolMessage(result.json, tool_call_id=call["id"], name=call["name"], status=status)
            )
            if live:
                for event in tool_events(call["name"], call["args"], result.json):
                    live.emit(event)
        return {"messages": results, "tool_rounds": state["tool_rounds"] + 1}

    async def _employee_id(self, runtime: Runtime[Context]) -> str:
        """From the runtime context each time: state can be edited, and so says nothing of who."""
        return (await asyncio.to_thread(self.services.employee, self.services.asking(runtime))).id


def _message(reply: Reply, message_id: str) -> AIMessage:
    extra: dict[str, object] = {}
    if faults := {call.id: call.fault for call in reply.tool_calls if call.fault}:
        extra["faults"] = faults
    if reply.reasoning and reply.tool_calls:
        extra["reasoning_content"] = reply.reasoning
    calls = [{"id": c.id, "name": c.name, "args": c.arguments} for c in reply.tool_calls]
    return AIMessage(reply.text, id=message_id, tool_calls=calls, additional_kwargs=extra)
