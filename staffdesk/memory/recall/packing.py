"""Fills recall's room with the pieces that have the best odds for their tokens."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

import numpy as np

from staffdesk.memory.recall.history import History
from staffdesk.memory.recall.passages import DATE_TOKENS, Passage, Query, line_tokens
from staffdesk.memory.recall.ranking import Mask, Scores

_LONG_ODDS = 8.0  # log-odds behind the best piece at which one is no longer worth its tokens
_CANDIDATES = 300
_VARIANTS = 3  # of one wording with other numbers


def best_first(history: History, odds: Scores, allowed: Mask, direct: Mask) -> Iterator[int]:
    """The numbers of the pieces worth quoting. `direct` marks those that match by themselves."""
    value = odds - np.log(history.table()["tokens"] + 3)
    numbers = (allowed & (value > value[allowed].max(initial=-np.inf) - _LONG_ODDS)).nonzero()[0]
    if len(numbers) > _CANDIDATES:
        numbers = numbers[(-value[numbers]).argpartition(_CANDIDATES)[:_CANDIDATES]]
    for number in numbers[(-value[numbers]).argsort(kind="stable")].tolist():
        piece = history.pieces[number]
        newest = history.latest[piece.wording]
        # The same words again, perhaps with another figure, are the later word on the matter.
        if newest != number and direct[number] and allowed[newest]:
            same = history.pieces[newest].text == piece.text
            yield from (newest,) if same else (number, newest)
        else:
            yield number


def pack(
    history: History, query: Query, numbers: Iterator[int], shown: Mask, budget: int
) -> list[Passage]:
    """As many as fit. A text counts once, and not at all if it is `shown` in the window."""
    said = {history.pieces[number].text for number in shown.nonzero()[0]}
    passages, variants, days = list[Passage](), Counter[int](), set[date]()
    for number in numbers:
        piece = history.pieces[number]
        if piece.text in said or variants[piece.wording] == _VARIANTS:
            continue
        row, day = piece.row, piece.row.created_at.astimezone(query.now.tzinfo).date()
        piece.tokens = piece.tokens or line_tokens(row.role, piece.text)
        tokens = piece.tokens + (day not in days) * DATE_TOKENS
        if tokens > budget:
            continue
        said.add(piece.text)
        variants[piece.wording] += 1
        # One that is still in the window may be dropped, so no other counts on its heading.
        if row.session_id != query.session_id or row.round <= query.window_round:
            days.add(day)
        where = row.id, row.session_id, row.round, row.role
        passages.append(Passage(*where, piece.text, row.created_at, tokens))
        if (budget := budget - tokens) < DATE_TOKENS:
            break
    return passages
