"""The way in for files. Each is read whole first, and then written in one short transaction."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from sqlalchemy import Connection, func, insert, select
from sqlalchemy.exc import IntegrityError

from staffdesk.clock import Clock, system_clock
from staffdesk.errors import Conflict, Invalid, NotFound
from staffdesk.hr.company import Company
from staffdesk.hr.importing import contents, demo_company, documents, files, links
from staffdesk.hr.importing.batch import Batch
from staffdesk.hr.importing.contents import Contents
from staffdesk.hr.importing.directory import Directory
from staffdesk.hr.importing.documents import Document, Policy
from staffdesk.hr.importing.freshness import Freshness, freshness
from staffdesk.hr.importing.recognise import recognise
from staffdesk.hr.importing.report import Report
from staffdesk.hr.importing.shelving import Shelves
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables.importing import runs
from staffdesk.texts import Language

_MOST_NAMED = 20


class _Rehearsed(Exception):  # rolls back a dry run
    pass


class Importer:
    """Every method blocks. A StaffdeskError means that nothing was changed."""

    def __init__(
        self,
        database: Database,
        company: Company,
        secret: bytes,
        language: Language = "en",
        clock: Clock = system_clock,
        *,
        merges_accounts: bool = True,
    ) -> None:
        """Making one person of two who have both signed in shows each the other's conversations."""
        self._directory = partial(Directory, merges_accounts=merges_accounts)
        self._database = database
        self._company = company
        self._secret = secret
        self._language = language
        self._clock = clock

    def run(
        self,
        file_name: str,
        data: bytes,
        dry_run: bool = False,
        *,
        replace_demo: bool = False,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Report:
        """Import any export or policy document, all of it or none."""
        today = self._clock().astimezone(self._company.zone).date()
        name = PurePath(file_name).name
        batch = Batch(name, self._company, today, self._secret, self._language, progress)
        read = _read(batch, data)
        kind = "policies" if isinstance(read, Policy) else read.kind
        with self._change(kind, name, dry_run) as (connection, run):
            if replace_demo:
                demo_company.remove(connection)
            if invented := demo_company.invented(connection):
                batch.note("beside_demo")
            if isinstance(read, Policy):
                report = _store_policy(connection, batch, read)
            else:
                demo_company.refuse_shared_numbers(invented, read.identities.values())
                report = _store_records(connection, self._directory(connection), batch, read, run)
        skipped = tuple(sorted(batch.skipped))
        return replace(report, file=file_name, skipped=skipped, notes=tuple(batch.notes))

    def link(self, record: str, person: str) -> links.Candidate:
        """Say whose `record` is; see `links.pin`. Later files follow it."""
        with self._change("link", "") as (connection, _):
            directory = self._directory(connection)
            anchor = links.pin(directory, record, person)
            directory.settle(Shelves(connection, self._company))
            return links.describe(directory.groups()[anchor.person_id])

    def unlinked(self) -> list[links.Unlinked]:
        with self._database.reading() as connection:
            return links.unlinked(Directory(connection))

    def freshness(self) -> list[Freshness]:
        with self._database.reading() as connection:
            return freshness(connection)

    def documents(self) -> list[Document]:
        with self._database.reading() as connection:
            return documents.listed(connection)

    def remove_document(self, name: str) -> None:
        with self._database.writing() as connection:
            if not documents.remove(connection, name):
                raise NotFound("import_no_document", name=name)

    def holds_demo(self) -> bool:
        with self._database.reading() as connection:
            return bool(demo_company.invented(connection))

    @contextmanager
    def _change(
        self, kind: str, file: str, dry_run: bool = False
    ) -> Iterator[tuple[Connection, int]]:
        with suppress(_Rehearsed), self._database.writing() as connection:
            number = (connection.scalar(select(func.max(runs.c.number))) or 0) + 1
            try:
                connection.execute(
                    insert(runs).values(number=number, kind=kind, file=file[:200], at=self._clock())
                )
            except IntegrityError:
                raise Conflict("import_busy") from None
            yield connection, number
            if dry_run:
                raise _Rehearsed


def _read(batch: Batch, data: bytes) -> Contents | Policy:
    form, suffix = files.format_of(data), PurePath(batch.file).suffix.casefold()
    if form == "workbook":
        return contents.read(batch, recognise(files.workbook(data), batch.company.headers))
    if form == "text" and suffix not in (".md", ".markdown"):
        text = files.decode(data)
        try:
            found = recognise({"": partial(files.delimited, text)}, batch.company.headers)
        except Invalid:
            # Every employee can read a policy, so an unknown table must never pass for one.
            if suffix not in (".txt", ".text", "") or files.is_tabular(text):
                raise
        else:
            return contents.read(batch, found)
    return documents.read(batch.file, data, form)


def _store_policy(connection: Connection, batch: Batch, policy: Policy) -> Report:
    replaced, count = documents.store(connection, policy, batch.today), len(policy.passages)
    for name in replaced or ():
        batch.note("replaced", name=name)
    if policy.empty_pages:
        batch.note("empty_pages", pages=", ".join(map(str, policy.empty_pages[:_MOST_NAMED])))
    added, updated = count * (replaced == []), count * bool(replaced)
    return Report(batch.file, "policy", records=count, added=added, updated=updated)


def _store_records(
    connection: Connection, directory: Directory, batch: Batch, read: Contents, run: int
) -> Report:
    known = dict(zip(read.identities, directory.admit(read.identities.values(), run), strict=True))
    directory.settle(Shelves(connection, batch.company))
    shelves = Shelves(connection, batch.company)
    shelves.put(
        ((known[entry.who].person_id, known[entry.who].id, entry.record) for entry in read.entries),
        undated=batch.undated,
        progress=lambda share: batch.progress((1 + share) / 2),
    )
    in_file = {identity.person_id for identity in known.values()}
    for source, days in (+shelves.outranked).items():
        batch.note("outranked", days=days, source=source)
    for person_id in sorted(directory.parted)[:_MOST_NAMED]:
        batch.note("parted", person=person_id, name=directory.people[person_id]["name"])
    for person_id in sorted(directory.unmanaged.keys() & in_file)[:_MOST_NAMED]:
        batch.note("no_manager", person=person_id, manager=directory.unmanaged[person_id])
    if read.kind == "people":
        added, updated = len(directory.added & in_file), len(directory.updated & in_file)
    else:
        added, updated = len(shelves.added), len(shelves.updated - shelves.added)
    return Report(
        *(batch.file, batch.layout, read.people, read.records, added, updated),
        totals=read.totals,
        unlinked=tuple(links.unlinked(directory)),
    )
