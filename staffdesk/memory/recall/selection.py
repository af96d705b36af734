"""Whether a message needs recall, how much, and which pieces fill that room. No I/O."""

from collections import Counter
from datetime import date

import numpy as np

from staffdesk.memory.recall import cues
from staffdesk.memory.recall.history import History
from staffdesk.memory.recall.passages import DATE_TOKENS, Passage, Query, line_tokens
from staffdesk.memory.recall.question import Question
from staffdesk.memory.recall.ranking import Mask, Match, Scores, match, odds

_ROUTINE = 3  # the time of asking from which a question is a habit, not a search of the past
_ECHO = 0.7  # the share of their terms that two askings of one question have in common
_GLANCE_TOKENS = 400  # for a message that is probably not about the past
_RELATED = 0.2  # the share of a question that a related piece holds
_ALIKE = 3.0  # standard deviations at which an embedding stands out
_LONG_ODDS = 8.0  # log-odds behind the best piece at which one is no longer worth its tokens
_VARIANTS = 3  # of one wording with other numbers, which may be corrections
_CANDIDATES = 300


def is_idle(history: History, query: Query) -> bool:
    """Whether it is plain without a search that there is nothing to recall."""
    return _is_routine(history, query) and not history.has_told


def select(
    history: History, query: Query, question: Question, likeness: Scores | None
) -> list[Passage]:
    table = history.table()
    earlier = table["message"] < query.message_id
    here = table["session"] == history.sessions.get(query.session_id, -1)
    shown = earlier & here & (table["round"] > query.kept_round)
    allowed = earlier & ~shown
    for branch in query.left_behind:
        allowed &= table["session"] != history.sessions.get(branch, -1)
    if not question.looks_back:
        allowed &= table["user"] | ~table["looked_up"]  # what a tool said, it can say afresh
    if not allowed.any():
        return []
    matched = match(history, question, earlier)
    telling = ~table["only_asks"]
    in_view, beyond = (_best(matched.cover, among & telling) for among in (shown, allowed))
    if in_view > 0.6 and beyond < 0.7 * in_view:
        return []

    echoes = _echoes(history, question, matched)
    routine = _is_routine(history, query) or echoes.sum() + 1 >= _ROUTINE
    if not question.looks_back and (routine or _is_lookup(history, matched, allowed)):
        allowed &= table["told"] & (table["wording"] != cues.wording(query.text.casefold()))
    elif _searches_the_past(question, matched, beyond, likeness):
        total, tied = odds(history, question, matched, likeness)
        return _pack(history, query, total, allowed & tied, shown, query.budget)
    related = matched.cover >= _RELATED
    if likeness is not None:
        related |= likeness >= _ALIKE
    if not (allowed & telling & related).any():
        return []
    total, _ = odds(history, question, matched, likeness)
    return _pack(
        history, query, total, allowed & telling & related, shown, min(query.budget, _GLANCE_TOKENS)
    )


def _is_routine(history: History, query: Query) -> bool:
    text = query.text.casefold()
    return history.times_said[cues.wording(text)] >= _ROUTINE and not cues.looks_back(text)


def _echoes(history: History, question: Question, matched: Match) -> Mask:
    """The user's earlier requests in nearly the same words."""
    table = history.table()
    shared = np.bincount(matched.found.document, minlength=len(table))
    alike = shared >= _ECHO * np.maximum(table["terms"], len(question.terms))
    alike &= matched.cover >= 0.9 * matched.known  # not if it now names something else
    echoes: Mask = alike & table["user"] & table["asks"]
    return echoes


def _is_lookup(history: History, matched: Match, allowed: Mask) -> bool:
    """Whether it is most like something that tools answered before."""
    table = history.table()
    asked = _best(matched.cover, table["looked_up"])
    told = _best(matched.cover, allowed & table["told"] & ~table["looked_up"])
    return asked > max(0.6 * matched.known, 1.5 * told)


def _searches_the_past(
    question: Question, matched: Match, cover: float, likeness: Scores | None
) -> bool:
    personal = question.about_self or question.looks_back or bool(matched.headed.any())
    alike = likeness is not None and likeness.max() >= _ALIKE
    return question.asks and (personal or alike or cover >= _RELATED)


def _best(scores: Scores, among: Mask) -> float:
    return float(scores[among].max(initial=0))


def _pack(
    history: History, query: Query, total: Scores, allowed: Mask, shown: Mask, budget: int
) -> list[Passage]:
    """The pieces with the best odds for their tokens, each wording once, within the budget."""
    value = total - np.log(history.table()["tokens"] + 3)
    numbers = (allowed & (value > value[allowed].max(initial=-np.inf) - _LONG_ODDS)).nonzero()[0]
    if len(numbers) > _CANDIDATES:
        numbers = numbers[(-value[numbers]).argpartition(_CANDIDATES)[:_CANDIDATES]]
    pieces, passages = history.pieces, list[Passage]()
    said = {pieces[number].text for number in shown.nonzero()[0]}
    variants, days = Counter[int](), set[date]()
    for best in numbers[(-value[numbers]).argsort(kind="stable")].tolist():
        # Of several copies the newest stands, and a later variant may be the correction.
        copy, variant = history.latest[pieces[best].text], history.latest[pieces[best].wording]
        for number in sorted({copy if allowed[copy] else best, variant}):
            piece = pieces[number]
            if piece.text in said or variants[piece.wording] == _VARIANTS or not allowed[number]:
                continue
            row, day = piece.row, piece.row.created_at.astimezone(query.now.tzinfo).date()
            piece.tokens = piece.tokens or line_tokens(row.role, piece.text)
            tokens = piece.tokens + (day not in days) * DATE_TOKENS
            if tokens > budget:
                continue
            budget -= tokens
            said.add(piece.text)
            variants[piece.wording] += 1
            # One that is still in the window may be dropped, so no other counts on its heading.
            if row.session_id != query.session_id or row.round <= query.window_round:
                days.add(day)
            where = row.id, row.session_id, row.round, row.role
            passages.append(Passage(*where, piece.text, row.created_at, tokens))
        if budget < DATE_TOKENS:
            break
    return passages
