"""What an admin takes away: usage by day, leave requests, and empty tables to fill in."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response

from staffdesk.api.requests import Reading, Service
from staffdesk.api.schemas import Records, Schema
from staffdesk.errors import Invalid, NotFound
from staffdesk.hr.workdays import Span
from staffdesk.persistence import spending
from staffdesk.texts import Language

router = APIRouter()


class Workbook(Response):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

    @classmethod
    def named(cls, stem: str, content: bytes) -> Workbook:
        return cls(content, headers={"Content-Disposition": f'attachment; filename="{stem}.xlsx"'})


class Day(Schema):
    day: date
    calls: int
    failures: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    cost: float | None


class Usage(Records[Day]):
    time_zone: str


@router.get("/usage")
def usage(
    assistant: Service, days: Annotated[int, Query(ge=1, le=spending.MOST_DAYS)] = 30
) -> Usage:
    """Model calls by the company's day, oldest first. `cost` is null where no price is known."""
    zone = assistant.desk.company.zone
    found = spending.by_day(assistant.database, assistant.services.now().astimezone(zone), days)
    return Usage(records=[Day.model_validate(each) for each in found], time_zone=str(zone))


@router.get("/leave.xlsx", response_class=Workbook)
def export_leave(
    assistant: Service,
    reading: Reading,
    start: date = date.min,
    end: date = date.max,
    language: Language | None = None,
) -> Workbook:
    """The requests filed here that touch the period, and their audit trail."""
    from staffdesk.hr.leave.export import export_requests

    if end < start:
        raise Invalid("bad_period")
    export = export_requests(assistant.desk, Span(start, end), language or reading)
    return Workbook.named("leave", export.xlsx)


@router.get("/templates/{kind}", response_class=Workbook)
def get_template(kind: str, reading: Reading, language: Language | None = None) -> Workbook:
    from staffdesk.hr.importing.templates import KINDS, template

    if kind not in KINDS:
        raise NotFound("no_such_route")
    return Workbook.named(kind, template(kind, language or reading))
