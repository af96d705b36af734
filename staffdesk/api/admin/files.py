"""Importing, and what has been imported. The importer is slow to load, so it is loaded on use."""

import asyncio
from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import Field

from staffdesk.api.requests import BoundedRoute, Reading, Service
from staffdesk.api.schemas import Records, Schema, Text, camel
from staffdesk.assistant import Assistant
from staffdesk.errors import Conflict
from staffdesk.signin.invitations import admins_may_invite

if TYPE_CHECKING:
    from staffdesk.hr.importing import Importer
else:
    Importer = object

router = APIRouter(route_class=BoundedRoute)

Name = Annotated[Text, Query(min_length=1, max_length=255)]
_A_FILE = {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}


class UploadRoute(BoundedRoute):
    def limit(self, assistant: Assistant) -> int:
        from staffdesk.hr.importing import MAX_FILE_BYTES

        return MAX_FILE_BYTES


def _importer(assistant: Service, language: Reading) -> Importer:
    from staffdesk.hr.importing import Importer

    return Importer(
        *(assistant.database, assistant.desk.company, assistant.settings.secret(), language),
        clock=assistant.services.clock,
        merges_accounts=False,
    )


Importing = Annotated[Importer, Depends(_importer)]


class Skipped(Schema):
    row: int
    reason: str


class Imported(Schema):
    file: str
    layout: str | None
    people: int
    records: int
    added: int
    updated: int
    skipped: list[Skipped]
    totals: dict[str, int | float]
    notes: list[str]
    unlinked: int = Field(description="People whose records wait to be linked.")
    dry_run: bool


class Freshness(Schema):
    kind: str
    reaches: date | None
    imported_at: datetime | None
    file: str | None


class Overview(Schema):
    freshness: list[Freshness]
    holds_demo: bool
    max_upload_bytes: int
    can_invite: bool
    templates: list[str]


class Candidate(Schema):
    id: str
    name: str
    department: str
    sources: list[str]


class Unlinked(Schema):
    person: Candidate
    candidates: list[Candidate]


class Link(Schema):
    record: Text
    person: Text = Field(description="The same as `record` for a person of their own.")


class Policy(Schema):
    name: str
    passages: int


async def import_file(
    request: Request,
    importer: Importing,
    name: Name,
    dry_run: Annotated[bool, Query(alias="dryRun")] = False,
    replace_demo: Annotated[bool, Query(alias="replaceDemo")] = False,
) -> Imported:
    """The body is the file itself: any export or policy document. All of it is taken, or none."""
    data = await request.body()  # only now, once the caller is known
    report = await asyncio.to_thread(importer.run, name, data, dry_run, replace_demo=replace_demo)
    more = {"notes": report.notes, "unlinked": len(report.unlinked), "dry_run": dry_run}
    return Imported(**camel(report.as_json() | more))


router.add_api_route(
    "/imports",
    import_file,
    methods=["POST"],
    route_class_override=UploadRoute,
    openapi_extra={"requestBody": _A_FILE},
)


@router.get("/overview")
def overview(importer: Importing, assistant: Service) -> Overview:
    from staffdesk.hr.importing import MAX_FILE_BYTES, templates

    return Overview(
        freshness=[Freshness.model_validate(each) for each in importer.freshness()],
        holds_demo=importer.holds_demo(),
        max_upload_bytes=MAX_FILE_BYTES,
        can_invite=admins_may_invite(assistant.settings),
        templates=list(templates.KINDS),
    )


@router.get("/unlinked")
def list_unlinked(importer: Importing) -> Records[Unlinked]:
    return Records(records=[Unlinked.model_validate(each) for each in importer.unlinked()])


@router.post("/links")
def link(given: Link, importer: Importing) -> Candidate:
    """Only records that are in doubt: linking hands them over, payslips included."""
    if given.record not in {each.person.id for each in importer.unlinked()}:
        raise Conflict("not_waiting")
    return Candidate.model_validate(importer.link(given.record, given.person))


@router.get("/policies")
def list_policies(importer: Importing) -> Records[Policy]:
    return Records(records=[Policy.model_validate(each) for each in importer.documents()])


@router.delete("/policies", status_code=204)
def remove_policy(name: Name, importer: Importing) -> None:
    importer.remove_document(name)
