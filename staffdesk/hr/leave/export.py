"""The requests that were filed here, and their audit trail, as a workbook."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from io import BytesIO
from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter

from staffdesk.hr.desk import Desk
from staffdesk.hr.leave import store
from staffdesk.hr.records import LeaveRequest, Person
from staffdesk.hr.workdays import Span
from staffdesk.texts import Language, say


class Export(NamedTuple):
    xlsx: bytes
    requests: int


def export_requests(desk: Desk, span: Span | None = None, language: Language = "en") -> Export:
    """Those that touch `span`, whatever their status. Times are the company's."""
    with desk.database.reading() as connection:
        filed, events = store.all_requests(connection), store.events(connection)
    requests = {r.id: r for r in filed if span is None or span.touches(Span(r.start, r.end))}

    @cache
    def person(person_id: str) -> Person:
        return desk.source.person(person_id) or Person(person_id)

    def local(moment: datetime | None) -> datetime | None:
        return moment and moment.astimezone(desk.company.zone).replace(tzinfo=None, microsecond=0)

    def word(key: str) -> str:
        return say(language, f"leave.{key}")

    def row(request: LeaveRequest) -> Sequence[object]:
        who = person(request.person_id)
        return (
            *(request.id, who.employee_no or who.id, who.name, who.department),
            desk.tariff.kind(request.leave_type).name(language),
            *(request.start, word(request.start_half), request.end, word(request.end_half)),
            *(desk.tariff.days(request), request.amount, word(request.status), request.reason),
            local(request.filed_at),
            request.decided_by and person(request.decided_by).label,
            *(local(request.decided_at), request.comment),
        )

    trail = (
        (e.request_id, local(e.at), word(e.status), e.actor_id, person(e.actor_id).name, e.comment)
        for e in events
        if e.request_id in requests
    )
    book, file = Workbook(write_only=True), BytesIO()
    _add_sheet(book, "request", map(row, requests.values()), language)
    _add_sheet(book, "event", trail, language)
    book.save(file)
    return Export(file.getvalue(), len(requests))


def _add_sheet(
    book: Workbook, kind: str, rows: Iterable[Sequence[object]], language: Language
) -> None:
    sheet = book.create_sheet(say(language, f"leave_export.{kind}s"))
    headers = say(language, f"leave_export.{kind}_columns").split("|")
    sheet.freeze_panes = "A2"
    for column in range(1, len(headers) + 1):
        sheet.column_dimensions[get_column_letter(column)].width = 20

    def cell(value: object) -> object:
        if not (isinstance(value, str) and value):
            return value
        # Typed as text, and marked to stay so when edited: "=1+1" is never a formula.
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
        text.data_type, text.quotePrefix = "s", True
        return text

    sheet.append(headers)
    for row in rows:
        sheet.append([cell(value) for value in row])
