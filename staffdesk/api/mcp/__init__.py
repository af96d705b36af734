"""`/mcp`: the tools for MCP clients. The SDK takes a second to import, so it loads on first use."""

import asyncio
from importlib import import_module

from fastapi import APIRouter, Response

from staffdesk.api.links import PageAddress
from staffdesk.api.requests import Reading, Service, SignedIn

router = APIRouter()


@router.api_route("/mcp", methods=["POST", "GET", "DELETE"], include_in_schema=False)
async def mcp(
    person: SignedIn, assistant: Service, address: PageAddress, language: Reading
) -> Response:
    await asyncio.to_thread(import_module, f"{__name__}.serving")  # other streams go on meanwhile
    from staffdesk.api.mcp.serving import McpResponse, Tools

    return McpResponse(Tools(assistant, person.id, address, language))
