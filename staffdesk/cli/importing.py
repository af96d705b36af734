"""Commands that bring a company's files in."""

import gc
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from staffdesk.errors import Invalid, StaffdeskError

if TYPE_CHECKING:
    from staffdesk.hr.importing import Importer, Report, Unlinked

_SHOWN = 50


def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="In any order.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and change nothing.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the reports as JSON.")] = False,
    replace_demo: Annotated[
        bool, typer.Option("--replace-demo", help="Remove the demo company from the database.")
    ] = False,
) -> None:
    """Import exports and policy documents, recognised by their content."""
    gc.set_threshold(500_000)  # the collector would walk a month's rows over and over
    from staffdesk.hr.importing import Report

    reports, refused = [], False
    waiting: Sequence[Unlinked] = ()
    with _importer() as importer:
        if not (replace_demo or dry_run) and sys.stdin.isatty() and importer.holds_demo():
            question = "This database holds the demo company. Remove it, and its conversations?"
            replace_demo = typer.confirm(question, default=True, err=True)
        for number, file in enumerate(files):
            if number:
                gc.collect()  # the last file's sheets
            try:
                report = _run(importer, file, dry_run, replace_demo)
            except StaffdeskError as error:
                typer.echo(f"{_shown(file)}: not imported. {error}", err=True)
                reports.append(Report(_shown(file), None).as_json() | {"error": error.as_json()})
                refused = True
                continue
            reports.append(report.as_json())
            waiting = waiting if report.layout == "policy" else report.unlinked
            if not as_json:
                _print(report, dry_run)
            for note in report.notes:
                typer.echo(f"{report.file}: {note}" if as_json else f"  {note}", err=as_json)
    if waiting:
        _list(waiting[:_SHOWN], len(waiting), err=as_json)
    if as_json:
        typer.echo(json.dumps(reports, ensure_ascii=False, indent=2).encode())
    raise typer.Exit(int(refused))


def templates(
    folder: Annotated[Path, typer.Argument(help="Where to write them.")] = Path("templates"),
    language: Annotated[Literal["zh", "en"], typer.Option(help="Of the headers.")] = "zh",
) -> None:
    """Write empty tables to fill in and import, one for each kind of record."""
    from staffdesk.hr.importing.templates import KINDS, template

    for kind in KINDS:
        file = folder / f"{kind}.xlsx"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if file.exists():
                typer.echo(f"{file} is there already, and was left as it is.")
                continue
            file.write_bytes(template(kind, language))
        except OSError as error:
            raise Invalid("unwritable", f"{file} cannot be written: {error.strerror}.") from None
        typer.echo(file)


def link(
    record: Annotated[
        str | None, typer.Argument(help="An id from the list, or one key such as clock:12.")
    ] = None,
    person: Annotated[str | None, typer.Argument(help="Whose it is: an id or number.")] = None,
    alone: Annotated[bool, typer.Option("--alone", help="RECORD is nobody else here.")] = False,
) -> None:
    """Say whose records these are. With no arguments, list those in doubt."""
    if (record is None and alone) or (record is not None and alone == (person is not None)):
        raise typer.BadParameter("give RECORD and PERSON, or RECORD --alone")
    with _importer() as importer:
        if record is not None:
            typer.echo(f"{record} is {importer.link(record, person or record)}.")
            return
        waiting = importer.unlinked()
    if waiting:
        _list(waiting, len(waiting))
    else:
        typer.echo("Nothing waits to be linked.")


def policies(
    remove: Annotated[str | None, typer.Option(metavar="NAME", help="Remove this one.")] = None,
) -> None:
    """List the policy documents that employees can search."""
    with _importer() as importer:
        if remove is not None:
            importer.remove_document(remove)
        documents = importer.documents()
    lines = [f"{each.name} (passages: {each.passages})" for each in documents]
    typer.echo("\n".join(lines) or "There are no policy documents.")


@contextmanager
def _importer() -> Iterator[Importer]:
    from staffdesk.hr.company import Company
    from staffdesk.hr.importing import Importer
    from staffdesk.persistence.database import Database
    from staffdesk.settings import Settings

    settings = Settings.load()
    company = Company.load(settings)
    with closing(Database.open(settings)) as database:
        yield Importer(database, company, settings.secret())


def _run(importer: Importer, file: Path, dry_run: bool, replace_demo: bool) -> Report:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from staffdesk.hr.importing import MAX_FILE_BYTES

    try:
        with file.open("rb") as opened:
            data = opened.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Invalid("unreadable", f"It cannot be read: {error.strerror}.") from None
    with Progress(
        console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(escape(file.name), total=None)

        def advance(share: float) -> None:
            bar.update(task, completed=share, total=1)

        return importer.run(
            _shown(file), data, dry_run, replace_demo=replace_demo, progress=advance
        )


def _list(waiting: Sequence[Unlinked], total: int, *, err: bool = False) -> None:
    lines = [f"Not linked, for want of a shared number or a unique name: {total}"]
    for each in waiting:
        lines.append(f"  {each.person}, from {', '.join(each.person.sources)}")
        lines += [f"    may be {candidate}" for candidate in each.candidates[:5]]
    lines.append("Import a roster that has both keys, or say who: staffdesk link RECORD PERSON")
    typer.echo("\n".join(lines), err=err)


def _shown(file: Path) -> str:
    """A name in another encoding, as from a zip made on Windows, cannot be printed as it is."""
    return str(file).encode(errors="surrogateescape").decode(errors="replace")


def _print(report: Report, dry_run: bool) -> None:
    summary = report.as_json()
    figures = {name: summary[name] for name in ("people", "records", "added", "updated")}
    typer.echo(f"{report.file}: {report.layout}" + " (dry run: nothing was changed)" * dry_run)
    for line in (figures, summary["totals"]):
        if line:
            typer.echo(
                "  " + ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in line.items())
            )
    for row, reason in report.skipped[:_SHOWN]:
        typer.echo(f"  Skipped row {row}. {reason}")
    if len(report.skipped) > _SHOWN:
        typer.echo(f"  {len(report.skipped) - _SHOWN} more were skipped; --json lists all.")
