"""Offers LangChain tools to a model and runs its calls. Whatever goes wrong becomes a result."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import orjson
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.utils.pydantic import get_fields
from pydantic import ValidationError

from staffdesk.errors import Invalid, StaffdeskError, Unavailable
from staffdesk.llm.tokens import count_tokens
from staffdesk.tools.blocking import Unblocked
from staffdesk.tools.caller import Caller

logger = logging.getLogger(__name__)

_LONGEST_RESULT = 200_000  # characters that are streamed and stored; a prompt takes fewer


@dataclass(frozen=True)
class ToolResult:
    json: str
    failed: bool = False

    @classmethod
    def refusal(cls, error: StaffdeskError, caller: Caller) -> ToolResult:
        return cls(compact_json({"error": error.as_json(caller.language)}), failed=True)


class Toolbox:
    def __init__(self, tools: Sequence[BaseTool], timeout: float = 20) -> None:
        self.schemas = [_schema(tool) for tool in tools]
        self.schema_tokens = count_tokens(compact_json(self.schemas))
        self._tools = {tool.name: tool for tool in tools}
        self._runners = {tool.name: Unblocked(tool) for tool in tools}
        self._accepted = {tool.name: set(tool.args) - {"caller"} for tool in tools}
        self._signed = {t.name for t in tools if "caller" in get_fields(t.get_input_schema())}
        self._timeout = timeout

    async def run(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> ToolResult:
        try:
            async with asyncio.timeout(self._timeout):
                value = await self._invoke(name, arguments, caller)
            text = compact_json(value if isinstance(value, dict) else {"result": value})
            if len(text) > _LONGEST_RESULT:
                text = compact_json({"cut_off": True, "start": text[:_LONGEST_RESULT]})
            return ToolResult(text)
        except StaffdeskError as error:
            return ToolResult.refusal(error, caller)
        except TimeoutError:
            logger.warning("Tool %s timed out", name)
            return ToolResult.refusal(Unavailable("tool_timeout"), caller)
        except Exception as error:
            # The exception's own text may hold records, so only its type is logged.
            logger.error("Tool %s raised %s", name, type(error).__name__)
            return ToolResult.refusal(Unavailable("tool_failed"), caller)

    async def _invoke(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> Any:
        if name not in self._tools:
            raise Invalid("unknown_tool", tools=", ".join(self._tools))
        # Models write null or "" for an argument that they mean to leave out.
        given = {key: value for key, value in arguments.items() if value not in (None, "")}
        accepted = ", ".join(sorted(self._accepted[name]))
        # Ignoring a stray `employee` would pass off the caller's record as a colleague's.
        if unknown := sorted(given.keys() - self._accepted[name]):
            raise Invalid("unknown_arguments", unknown=", ".join(unknown), accepted=accepted)
        if name in self._signed:
            given["caller"] = caller
        tool = self._tools[name]
        try:
            return await self._runners[name](given)
        except ValidationError as error:
            if error.title != tool.get_input_schema().__name__:
                raise
            faults = "; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors() if e["loc"])
            raise Invalid("bad_arguments", faults=faults) from None


def _schema(tool: BaseTool) -> dict[str, Any]:
    """The tool as providers take it, less what would cost tokens on each call and say nothing."""
    schema = convert_to_openai_tool(tool)
    for argument in schema["function"]["parameters"].get("properties", {}).values():
        if argument.get("default") in (None, ""):
            argument.pop("default", None)
        kinds = [kind for kind in argument.get("anyOf", ()) if kind != {"type": "null"}]
        if len(kinds) == 1:
            del argument["anyOf"]
            argument.update(kinds[0])
    return schema


def compact_json(value: object) -> str:
    return orjson.dumps(value, default=_number, option=orjson.OPT_NON_STR_KEYS).decode()


def _number(value: object) -> orjson.Fragment:
    """A decimal as the JSON number with the same digits."""
    if not isinstance(value, Decimal):
        raise TypeError(type(value).__name__)
    return orjson.Fragment(f"{value.normalize():f}")
