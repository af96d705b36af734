"""One employee's messages, cut into pieces and indexed."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffdesk.memory.recall import cues
from staffdesk.persistence.archive import Archived
from staffdesk.search import Index

_WHOLE_TOKENS = 200
_BYTES_A_PIECE = 700  # its objects and table entries, apart from text and index
# Pieces of about 150 tokens, cut after a sentence, or else a word, or else anywhere.
_DENSE, _SPACED = (
    re.compile(rf"(?s).{{1,{n}}}(?:\Z|(?<=[。！？\n])|(?<=[.!?])\s)|.{{1,{n}}}[\s，]|.{{1,{n}}}")
    for n in (200, 640)
)
_LATELY, _LONG = 30, 500  # pieces after which a term counts as fresh, and as new
_APART = 2  # empty places between conversations, so that neither lends to the other

_COLUMNS = {
    "message": "i8",
    "time": "f8",
    "wording": "i8",
    "session": "i4",
    "round": "i4",
    "tokens": "f4",  # an estimate, for a piece of a long message
    "heading": "i4",
    "user": "?",
    "asks": "?",
    "only_asks": "?",
    "told": "?",  # in a round where the user told something, rather than just asked
    "looked_up": "?",  # in a round that was answered with tools
    "about_self": "?",
    "names_a_time": "?",
    "gives_a_figure": "?",
    "terms": "i4",  # distinct ones
    "new_terms": "f4",
    "fresh_share": "f4",
    "filler": "?",  # repeats what was lately said, as "OK" does
}
_NO_ROWS = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}


@dataclass(slots=True)
class Piece:
    row: Archived
    text: str
    wording: int
    tokens: int = 0  # as quoted; counted when it is first chosen


class History:
    def __init__(self) -> None:
        self.index = Index(b=0.4)  # a longer message is about as likely to hold the answer
        self.told = Index()  # numbered alike, and empty but for what the user told
        self.pieces: list[Piece] = []
        self.sessions: dict[str, int] = {}
        self.headings: dict[frozenset[str], int] = {}
        self.times_said: Counter[int] = Counter()  # by the user, for each wording
        self.latest: dict[int, int] = {}  # the newest piece with each wording
        self.has_told = False
        self._characters = 0
        # `_table` is the part of `_store` that is in use; the rest is room to grow.
        self._store = self._table = _NO_ROWS
        self._untabled: list[tuple[object, ...]] = []
        self._looked_up: list[int] = []
        self._questions: dict[str, tuple[int, range, bool]] = {}
        self._places: NDArray[np.int64] | None = None

    @property
    def nbytes(self) -> int:
        indexes = self.index.nbytes + self.told.nbytes
        return indexes + 2 * self._characters + _BYTES_A_PIECE * len(self.pieces)

    def extend(self, rows: Iterable[Archived]) -> None:
        for row in rows:
            start, told = len(self.pieces), False
            asked_in, question, confided = self._questions.get(row.session_id, (0, (), False))
            if row.role != "USER" and asked_in == row.round:
                told = confided and not row.used_tools
                self._looked_up += question if row.used_tools else ()
            told = any([self._add(row, text, told) for text in _cut(row)])  # noqa: C419
            if row.role == "USER":
                self._questions[row.session_id] = row.round, range(start, len(self.pieces)), told
                self.has_told |= told

    def table(self) -> dict[str, NDArray[Any]]:
        """Columns, with an entry for each piece. Call it before searching the index."""
        if self._untabled:
            size, start = len(self.pieces), len(self.pieces) - len(self._untabled)
            if size > len(self._store["message"]):
                self._store = {n: np.resize(c, size + size // 4) for n, c in self._store.items()}
            self._table = {name: column[:size] for name, column in self._store.items()}
            added = {name: column[start:] for name, column in self._table.items()}
            terms, fresh, new = self.index.novelty((0, _LATELY, _LONG))
            share = fresh / (terms + 1)
            given = (*zip(*self._untabled, strict=True), terms, new, share, share < 0.1)
            for column, values in zip(added.values(), given, strict=True):
                column[:] = values
            added["filler"] |= (fresh < 2) & ~added["user"]
            self._table["looked_up"][self._looked_up] = True
            self._untabled, self._looked_up, self._places = [], [], None
        return self._table

    def places(self) -> NDArray[np.int64]:
        """Each piece's place when conversations are laid end to end. Filler takes up no room."""
        table = self.table()
        if self._places is None:
            order = table["session"].argsort(kind="stable")
            self._places = np.empty(len(order), np.int64)
            self._places[order] = (~table["filler"][order]).cumsum()
            self._places += table["session"] * _APART
        return self._places

    def _add(self, row: Archived, text: str, told: bool) -> bool:
        folded, user = text.casefold(), row.role == "USER"
        asks, wording, label = cues.requests(folded), cues.wording(folded), cues.heading(folded)
        terms, only_asks = cues.indexed_terms(folded), False
        if user:
            stated = cues.statements(folded) if asks else []
            told = not asks or any(map(cues.about_self, stated))
            only_asks = asks and not stated
            self.times_said[wording] += 1
        self.latest[wording] = self.index.add(terms)
        self.told.add(terms if told and user else ())
        self.pieces.append(Piece(row, text, wording))
        self._characters += len(text) * (1 if text is row.content else 2)
        self._untabled.append(
            (
                *(row.id, row.created_at.timestamp(), wording),
                *(self.sessions.setdefault(row.session_id, len(self.sessions)), row.round),
                row.tokens * len(text) / len(row.content),
                self.headings.setdefault(label, len(self.headings)) if label else -1,
                *(user, asks, only_asks, told, row.used_tools),
                *(cues.about_self(folded), cues.names_a_time(folded, terms)),
                cues.gives_a_figure(folded, terms),
            )
        )
        return told


def _cut(row: Archived) -> list[str]:
    if row.tokens <= _WHOLE_TOKENS:
        return [row.content] if row.content else []
    parts = (_SPACED if len(row.content) > 3 * row.tokens else _DENSE).findall(row.content)
    last = len(parts) - 1
    return [f"{'…' * (n > 0)}{part.strip()}{'…' * (n < last)}" for n, part in enumerate(parts)]
