"""The one use of langchain-community: its loaders, imported only when a document comes."""

import logging
import re
import warnings
import zipfile
import zlib
from html import unescape
from io import BytesIO
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize

from staffdesk.errors import Invalid, TooLarge
from staffdesk.hr.importing.files import Format, decode
from staffdesk.hr.importing.sections import Page

MAX_PAGES = 2000
MAX_TEXT_BYTES = 20 * 2**20

_RADICAL = re.compile("[\u2f00-\u2fd5\ufb00-\ufb06]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def load(data: bytes, form: Format) -> tuple[list[Page], dict[str, int]]:
    """A document's pages, and the lines that its format marks as headings, with their levels."""
    if form == "text":
        data = decode(data).encode()
    body = _part(data, "word/document.xml") if form == "docx" else b""
    if len(body) > 5 * MAX_TEXT_BYTES or (form == "text" and len(data) > MAX_TEXT_BYTES):
        raise TooLarge("import_document_too_long", pages=MAX_PAGES, limit=MAX_TEXT_BYTES >> 20)
    pages = _pages(data, form)
    if len(pages) > MAX_PAGES:
        raise TooLarge("import_document_too_long", pages=MAX_PAGES, limit=MAX_TEXT_BYTES >> 20)
    if form == "docx":
        return pages, _styled(body.decode(errors="replace"), _part(data, "word/styles.xml"))
    marked = re.findall(r"(?m)^((#{1,6}) .*\S)", pages[0][1]) if form == "text" else []
    return pages, {line: len(marks) for line, marks in marked}


def _pages(data: bytes, form: Format) -> list[Page]:
    # The package warns that it is being retired, which is nothing that a user can act on.
    with warnings.catch_warnings(record=True):
        from langchain_community.document_loaders import Docx2txtLoader, PyPDFLoader, TextLoader
    from pypdf.errors import FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    with TemporaryDirectory() as folder:
        path = Path(folder, "document")
        path.write_bytes(data)
        loader = {"pdf": PyPDFLoader, "docx": Docx2txtLoader}.get(form)
        try:
            loaded = (loader(path) if loader else TextLoader(path, encoding="utf-8")).lazy_load()
            texts = [each.page_content for each in islice(loaded, MAX_PAGES + 1)]
        except FileNotDecryptedError:
            raise Invalid("import_password") from None
        except Exception:  # a damaged document can make its parser raise anything
            raise Invalid("import_unreadable") from None
    # PDF fonts often yield the look-alike radical in place of a character: ⼯ for 工.
    texts = [_RADICAL.sub(lambda found: normalize("NFKC", found[0]), text) for text in texts]
    return [
        (number if form == "pdf" else None, _UNSTORABLE.sub("", text))
        for number, text in enumerate(texts, 1)
    ]


def _part(data: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive, archive.open(name) as part:
            return part.read(5 * MAX_TEXT_BYTES + 1)
    except KeyError:
        return b""
    except zipfile.BadZipFile, zlib.error:
        raise Invalid("import_unreadable") from None


def _styled(body: str, styles: bytes) -> dict[str, int]:
    """The loader gives plain text, so Word's heading styles are looked up beside it."""
    named = re.findall(
        r'w:styleId="([^"]+)"[^>]*>\s*<w:name w:val="[Hh]eading (\d)"',
        styles.decode(errors="replace"),
    )
    levels = {f"Heading{level}": str(level) for level in range(1, 10)} | dict(named)
    headings = {}
    for paragraph in body.split("</w:p>"):
        style = re.search(r'<w:pStyle w:val="([^"]+)"', paragraph)
        if style and style[1] in levels:
            runs = re.findall(r"<w:t(?: [^>]*)?>([^<]*)", paragraph)
            headings[unescape("".join(runs)).strip()] = int(levels[style[1]])
    return headings
