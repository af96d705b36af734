"""Searches the company's policy documents, with the engine that also serves recall."""

from collections.abc import Iterator
from datetime import date
from threading import Lock

from sqlalchemy import select

from staffdesk.hr.records import Passage
from staffdesk.hr.sql_source import select_as
from staffdesk.persistence.database import Database
from staffdesk.persistence.tables.hr import policy_documents, policy_passages
from staffdesk.search import Index, terms

_VERSIONS = select(policy_documents)
_PASSAGES = select_as(Passage, policy_passages).order_by(
    policy_passages.c.document, policy_passages.c.position
)
_CANDIDATES = 30
_SHARE_OF_BEST = 0.35


class Handbook:
    """Holds an index in memory, and rebuilds it when any process has changed a document."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = Lock()
        self._versions: dict[str, tuple[str, date]] = {}
        self._passages: list[Passage] = []
        self._index = Index()

    def search(self, query: str) -> list[Passage] | None:
        """The passages that match, best first. None where there are no documents at all."""
        with self._lock:
            self._refresh()
            return list(self._ranked(query)) if self._passages else None

    def imported_on(self, documents: set[str]) -> date | None:
        """When the newest of them came in."""
        versions = self._versions.items()
        return max((day for name, (_, day) in versions if name in documents), default=None)

    def _ranked(self, query: str) -> Iterator[Passage]:
        scores = self._index.scores(terms(query, characters=True))
        # Single characters help to rank, but nearly any text shares one with any other.
        scores[self._index.scores(terms(query)) == 0] = 0
        floor = scores.max() * _SHARE_OF_BEST
        for position in (-scores).argsort(kind="stable")[:_CANDIDATES]:
            if scores[position] > floor:
                yield self._passages[position]

    def _refresh(self) -> None:
        with self._database.reading() as connection:
            documents = connection.execute(_VERSIONS)
            versions = {row.name: (row.digest, row.imported_on) for row in documents}
            if versions == self._versions:
                return
            passages = [Passage(*row) for row in connection.execute(_PASSAGES)]
        index = Index(b=0.9)
        for passage in passages:
            index.add(terms(f"{passage.section}\n{passage.text}", characters=True))
        self._versions, self._passages, self._index = versions, passages, index
