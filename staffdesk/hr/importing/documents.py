"""Policy documents: every employee can search them, and a new version replaces the old."""

import hashlib
import re
from dataclasses import dataclass
from datetime import date
from pathlib import PurePath

from sqlalchemy import Connection, delete, func, insert, select

from staffdesk.errors import Invalid
from staffdesk.hr.importing import loaders, sections
from staffdesk.hr.importing.files import Format
from staffdesk.hr.records import Passage
from staffdesk.persistence.tables.hr import policy_documents, policy_passages

_VERSION = re.compile(
    r"([\s_.()（）-]*(v ?\d+(\.\d+)*|(version|rev)"
    r" ?\d*|(?<!\d)20\d\d([-.年]?\d\d?){0,2}[年月日]?|\(\d\)"
    r"|第.版|最新|最终|修订|新|版|副本|(?<![a-z])(final|new|copy|updated|revised"
    r"|edition)))[\s_.()（）-]*$"
)
_PERSONAL = re.compile(r"(?<!\d)\d{15,18}[\dXx](?!\d)")


@dataclass(frozen=True)
class Document:
    name: str
    passages: int


@dataclass(frozen=True)
class Policy:
    name: str
    passages: list[Passage]
    empty_pages: list[int]


def read(file: str, data: bytes, form: Format) -> Policy:
    name = PurePath(file).stem[:200]
    pages, styled = loaders.load(data, form)
    passages = sections.passages(name, pages, styled)
    # A scanner's app leaves its own name on every page, as the only text.
    least = 20 * len(pages) if form == "pdf" else 1
    if sum(len(passage.section + passage.text) for passage in passages) < least:
        raise Invalid("import_no_text", file=file)
    if len({number for _, text in pages for number in _PERSONAL.findall(text)}) > 4:
        raise Invalid("import_personal_document", file=file)
    return Policy(name, passages, [page for page, text in pages if page and not text.strip()])


def store(connection: Connection, policy: Policy, today: date) -> list[str] | None:
    """The names of the versions that it replaced. None if it is there already."""
    rows = [vars(passage) | {"position": n} for n, passage in enumerate(policy.passages)]
    content = [(passage.section, passage.page, passage.text) for passage in policy.passages]
    digest = hashlib.sha256(repr(content).encode()).hexdigest()
    known = {row.name: row.digest for row in connection.execute(select(policy_documents))}
    if digest in known.values() and known.get(policy.name, digest) == digest:
        return None
    replaced = [name for name in known if _title(name) == _title(policy.name)]
    for name in replaced:
        remove(connection, name)
    document = {"name": policy.name, "digest": digest, "source": "policy", "imported_on": today}
    connection.execute(insert(policy_documents), document)
    connection.execute(insert(policy_passages), rows)
    return replaced


def remove(connection: Connection, name: str) -> bool:
    connection.execute(delete(policy_passages).where(policy_passages.c.document == name))
    return bool(
        connection.execute(delete(policy_documents).where(policy_documents.c.name == name)).rowcount
    )


def listed(connection: Connection) -> list[Document]:
    name = policy_passages.c.document
    return [
        Document(*row)
        for row in connection.execute(select(name, func.count()).group_by(name).order_by(name))
    ]


def _title(name: str) -> str:
    """`Handbook v2`, `handbook_2027 final` and `Handbook (1)` are versions of one document."""
    title = name.casefold()
    while (shorter := _VERSION.sub("", title)) not in (title, ""):
        title = shorter
    return "".join(filter(str.isalnum, title))
