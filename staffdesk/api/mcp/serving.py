"""An MCP server for one request of one employee. No session outlives it, so any process serves."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import orjson
from fastapi import Response
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from staffdesk.api.links import link_to
from staffdesk.assistant import Assistant
from staffdesk.errors import StaffdeskError
from staffdesk.texts import Language, say
from staffdesk.tools.caller import Caller
from staffdesk.tools.toolbox import ToolResult, compact_json


@dataclass(frozen=True)
class Tools:
    assistant: Assistant
    employee_id: str
    address: str
    language: Language

    async def offer(self, _context: Any, _page: Any) -> types.ListToolsResult:
        functions = (schema["function"] for schema in self.assistant.services.toolbox.schemas)
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=f["name"], description=f["description"], input_schema=f["parameters"]
                )
                for f in functions
            ]
        )

    async def call(self, _context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        services = self.assistant.services
        caller = Caller(self.employee_id, services.now(), self.language)
        try:
            await self.assistant.count_request(self.employee_id)
            result = await services.toolbox.run(call.name, call.arguments or {}, caller)
        except StaffdeskError as error:
            result = ToolResult.refusal(error, caller)
        value = orjson.loads(result.json)
        if isinstance(draft := value.get("action"), dict):
            draft["confirm_url"] = link_to(self.address, draft)
        return types.CallToolResult(
            content=[types.TextContent(text=compact_json(value))],
            structured_content=value,
            is_error=result.failed,
        )


class McpResponse(Response):
    """Hands the request, whose body is still unread, to the SDK's transport."""

    def __init__(self, tools: Tools) -> None:
        super().__init__()
        self._server = Server(
            "staffdesk",
            version=version("staffdesk"),
            instructions=say(tools.language, "clients.mcp_instructions"),
            on_list_tools=tools.offer,
            on_call_tool=tools.call,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        transport = StreamableHTTPSessionManager(self._server, json_response=True, stateless=True)
        async with transport.run():
            await transport.handle_request(scope, receive, send)
