"""Readiness, for a load balancer."""

from fastapi import APIRouter
from sqlalchemy import select

from staffdesk.api.requests import Service

router = APIRouter(tags=["operations"])


@router.get("/health")
async def health(assistant: Service) -> dict[str, str]:
    """200 while the database answers; 503 otherwise."""
    await assistant.database.read(lambda connection: connection.scalar(select(1)))
    return {"status": "ok"}
