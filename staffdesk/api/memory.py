"""What the assistant remembers of a conversation, and how to change it."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Path
from pydantic import Field

from staffdesk.api.requests import BoundedRoute, Service, SignedIn
from staffdesk.api.schemas import LARGEST_ID, Schema, Text
from staffdesk.llm.tokens import clip
from staffdesk.memory import store

router = APIRouter(
    prefix="/assistant/conversations/{conversation_id}/memory",
    tags=["memory"],
    route_class=BoundedRoute,
)

_EXCERPT_TOKENS = 300


class Summary(Schema):
    first_round: int
    last_round: int
    text: str
    decisions: list[str]
    tokens: int
    merged: bool = Field(description="It is part of a summary of the level above.")


class Hierarchy(Schema):
    micro: list[Summary]
    mid: list[Summary]
    final: Summary | None


class Fact(Schema):
    id: int
    message_id: int
    round: int
    kind: str
    text: str


class Watermarks(Schema):
    session_memory_base_message_id: int | None
    session_memory_range_end_message_id: int | None
    compact_summary_base_message_id: int | None
    compact_summary_range_end_message_id: int | None
    window_base_round: int
    micro_end_round: int
    version: int


class Retention(Schema):
    rate: float | None = Field(description="Of the newest compaction, before any repair.")
    kept: int
    checked: int
    warning: bool


class Recalled(Schema):
    message_id: int
    conversation_id: str
    role: str
    text: str
    created_at: datetime


class Memory(Schema):
    session_memory: str
    compact_summary: str
    hierarchy: Hierarchy
    facts: list[Fact] = Field(description="Those that stand; a corrected one is left out.")
    watermarks: Watermarks
    retention: Retention
    recalled: list[Recalled] = Field(description="For the newest answer.")
    budget: dict[str, int] | None = Field(description="Tokens by part, for the newest answer.")
    pending: bool = Field(description="Memory work is queued or running.")


@router.get("")
async def get_memory(conversation_id: Text, person: SignedIn, assistant: Service) -> Memory:
    found = await assistant.database.read(store.overview, person.id, conversation_id)
    context, rate = found.context, found.context.retention_latest
    micro, mid, final = (
        [Summary.model_validate(summary) for summary in found.summaries if summary.level == level]
        for level in ("micro", "mid", "final")
    )
    return Memory(
        session_memory=context.session_memory,
        compact_summary=context.compact_summary,
        hierarchy=Hierarchy(micro=micro, mid=mid, final=final[0] if final else None),
        facts=[Fact.model_validate(fact) for fact in found.facts if not fact.superseded],
        watermarks=Watermarks.model_validate(context),
        retention=Retention(
            rate=rate,
            kept=context.retention_kept,
            checked=context.retention_checked,
            warning=rate is not None and round(1 - rate, 6) > assistant.settings.retention_warning,
        ),
        recalled=[
            Recalled(
                message_id=message.id,
                conversation_id=message.session_id,
                role=message.role,
                text=clip(message.content, _EXCERPT_TOKENS),
                created_at=message.created_at,
            )
            for message in found.recalled
        ],
        budget=found.budget,
        pending=found.pending,
    )


@router.post("/compress", status_code=202)
async def compress_now(conversation_id: Text, person: SignedIn, assistant: Service) -> Memory:
    """Summarise everything so far. `pending` turns false when it is done."""
    now = assistant.services.now()
    await assistant.database.write(store.compress_now, person.id, conversation_id, now)
    assistant.services.worker.wake(conversation_id)
    return await get_memory(conversation_id, person, assistant)


@router.delete("/facts/{fact_id}", status_code=204)
async def forget_fact(
    conversation_id: Text,
    fact_id: Annotated[int, Path(ge=0, le=LARGEST_ID)],
    person: SignedIn,
    assistant: Service,
) -> None:
    """The rounds that state it leave every later prompt, and the summaries are made again."""
    now = assistant.services.now()
    await assistant.database.write(store.forget, person.id, conversation_id, fact_id, now)
    assistant.services.worker.wake(conversation_id)
