"""Prometheus metrics, for an employee's credential or the scraper's own token."""

from secrets import compare_digest

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse

from staffdesk.api.requests import Service, Token

router = APIRouter(tags=["operations"])


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(token: Token, assistant: Service) -> PlainTextResponse:
    """Counts and times, with no content and no names."""
    scrapers = assistant.settings.metrics_token
    if not (scrapers and compare_digest(token.encode(), scrapers.get_secret_value().encode())):
        await assistant.authenticate(token)
    text = await assistant.database.read(assistant.metrics.exposition)
    return PlainTextResponse(text, media_type="text/plain; version=0.0.4")
