"""Turns a file's bytes into sheets of cells, within stated limits."""

import csv
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import islice
from typing import Any, Literal

from charset_normalizer import from_bytes
from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

from staffdesk.errors import Invalid, TooLarge
from staffdesk.hr.importing.cells import Cell

MAX_FILE_BYTES = 100 * 2**20
MAX_UNPACKED_BYTES = 1024 * 2**20
MAX_CELLS = 20_000_000
MAX_ROWS = 1_000_000

Format = Literal["workbook", "pdf", "docx", "text"]
Line = tuple[int, Sequence[Cell]]
"""A row's number as its owner sees it, and its cells."""

_ENCODINGS = ["utf_8", "gb18030", "utf_16", "cp1252"]
_SMALL_SHEET_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Sheet:
    name: str
    height: int
    lines: Callable[[], Iterator[Line]]
    """Each call starts again from the top."""


def format_of(data: bytes) -> Format:
    if len(data) > MAX_FILE_BYTES:
        raise TooLarge("import_too_large", limit=MAX_FILE_BYTES >> 20)
    if not data.strip():
        raise Invalid("import_empty")
    if data.startswith(b"%PDF-"):
        return "pdf"
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook"
    if not data.startswith(b"PK\x03\x04"):
        return "text"
    with _readable(), zipfile.ZipFile(BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLarge("import_unpacks_too_large", limit=MAX_UNPACKED_BYTES >> 20)
        for part in archive.infolist():
            if part.filename.startswith("xl/worksheets/") and part.file_size < _SMALL_SHEET_BYTES:
                _refuse_far_cells(archive.read(part))
        return "docx" if "word/document.xml" in archive.namelist() else "workbook"


def decode(data: bytes) -> str:
    if not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        # Time clocks pad with long runs of NUL. A form feed breaks the line, but not its number.
        data = re.sub(rb"\0\0+", b"\f", data).replace(b"\0", b"")
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    # Bytes are hardly ever valid UTF-8 by chance, however likely another reading may look.
    found = next((r for r in readings if "utf_8" in r.could_be_from_charset), readings.best())
    if found is None or re.match(r"\s*(<(\?xml|!doctype|html|table)|\{\\rtf)", str(found), re.I):
        raise Invalid("import_unreadable")
    return str(found).removeprefix("\ufeff")


def delimited(content: str) -> Sheet:
    height = max(content.count("\n"), content.count("\r"))
    separator = max(",;\t|", key=re.sub(r'"[^"\n]*"', "", content[:20_000]).count)
    _refuse_past_limits(height, content.count(separator))

    def lines() -> Iterator[Line]:
        number = 1

        def pieces() -> Iterator[str]:
            nonlocal number
            for piece in re.finditer(r"([^\r\n\f]*)(\r\n|[\r\n\f]|$)", content):
                yield piece[1] + "\n"
                number += piece[2] != "\f"

        try:
            for cells in csv.reader(pieces(), delimiter=separator, skipinitialspace=True):
                yield number, cells
        except csv.Error:
            raise Invalid("import_open_quote", row=number) from None

    return Sheet("", height, lines)


def is_tabular(content: str) -> bool:
    """Whether most lines have the same number of cells, with a number among them."""
    rows = [line for _, line in islice(delimited(content).lines(), 200) if any(line)]
    widths = Counter(
        len(row)
        for row in rows
        if len(row) > 1 and any(re.fullmatch(r"[-\d.,/: ]+", str(cell)) for cell in row)
    )
    return bool(widths) and max(widths.values()) * 2 >= len(rows)


def workbook(data: bytes) -> dict[str, Callable[[], Sheet]]:
    """Each sheet's name, and how to load it. A loaded sheet is held in memory whole."""
    with _readable():
        book = CalamineWorkbook.from_filelike(BytesIO(data))
    names = (sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)
    return {name: partial(_load, book, name) for name in names}


def _load(book: CalamineWorkbook, name: str) -> Sheet:
    with _readable():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    _refuse_past_limits(sheet.height, sheet.height * sheet.width)

    def lines() -> Iterator[Line]:
        # An error such as #N/A must not pass for an empty cell.
        rows: Iterable[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
        for number, row in enumerate(rows, 1):
            if CellError in map(type, row):
                row = [cell.value if isinstance(cell, CellError) else cell for cell in row]
            yield number, row

    return Sheet(name, sheet.height, lines)


def _refuse_far_cells(sheet_xml: bytes) -> None:
    """A sheet is loaded as a rectangle, so one value in a far corner would take gigabytes."""
    if not re.search(rb'<c r="(?:[A-Z]{3}|[A-Z]+\d{5})', sheet_xml):
        return
    filled = re.findall(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><[fvi]', sheet_xml)
    rows = max((int(row) for _, row in filled), default=0)
    letters = max({column for column, _ in filled}, key=lambda c: (len(c), c), default=b"")
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    _refuse_past_limits(rows, rows * columns)


def _refuse_past_limits(rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise TooLarge("import_too_many_cells", rows=MAX_ROWS, cells=MAX_CELLS)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise Invalid("import_password") from None
    except CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError:
        raise Invalid("import_unreadable") from None
