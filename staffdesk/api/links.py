"""Where a draft is confirmed, for clients that cannot show its button. Opening it files nothing."""

import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request

from staffdesk.api.requests import Service
from staffdesk.api.signin import public_url
from staffdesk.texts import Language, say

_PLACE = "/#/actions/"
_MARKUP = re.compile(r"[\\`*_\[\]<>]")


async def _page_address(request: Request, assistant: Service) -> str:
    return public_url(request, assistant)


PageAddress = Annotated[str, Depends(_page_address)]


def link_to(address: str, draft: Mapping[str, Any]) -> str:
    return f"{address}{_PLACE}{quote(str(draft.get('id', '')))}"


def markdown_link(address: str, draft: Mapping[str, Any], language: Language) -> str:
    """One line: the draft in the system's own words, and its link."""
    summary = _MARKUP.sub(r"\\\g<0>", " ".join(str(draft.get("summary", "")).split()))
    return f"{summary} [{say(language, 'clients.confirm')}]({link_to(address, draft)})"


def without_links(answer: str) -> str:
    """An answer as it was stored, before those lines were added to it."""
    return "\n".join(line for line in answer.split("\n") if _PLACE not in line)
