import asyncio
from collections.abc import Sequence

from langchain_core.embeddings import Embeddings

from staffdesk.memory.recall.passages import DATE_TOKENS, Passage, Query, line_tokens
from staffdesk.persistence.archive import Archived, messages_after
from staffdesk.persistence.database import Database
from staffdesk.search import Index, terms


class Recall:
    def __init__(self, database: Database, embeddings: Embeddings | None = None) -> None:
        self._database = database

    def note(self, employee_id: str, previous_id: int, rows: Sequence[Archived]) -> None:
        """Not used yet: each search reads the rows."""

    async def close(self) -> None:
        """Nothing runs in the background yet."""

    async def search(self, query: Query) -> list[Passage]:
        rows = await self._database.read(messages_after, query.employee_id, 0)
        return await asyncio.to_thread(_best, rows, query)


def _best(rows: list[Archived], query: Query) -> list[Passage]:
    index, found, left = Index(), [], query.budget
    for row in rows:
        index.add(terms(row.content))
    scores = index.scores(terms(query.text))
    for number in (-scores).argsort()[:20]:
        row = rows[number]
        shown = row.session_id == query.session_id and row.round > query.kept_round
        cost = line_tokens(row.role, row.content) + DATE_TOKENS
        if scores[number] > 0 and row.id < query.message_id and not shown and cost <= left:
            left -= cost
            found.append(Passage(*row[:5], row.created_at, cost))
    return found
