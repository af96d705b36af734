"""Whether a message needs recall, how much, and from which pieces. No I/O."""

import numpy as np

from staffdesk.memory.recall import cues
from staffdesk.memory.recall.history import History
from staffdesk.memory.recall.packing import best_first, pack
from staffdesk.memory.recall.passages import Passage, Query
from staffdesk.memory.recall.question import Question
from staffdesk.memory.recall.ranking import Mask, Match, Scores, match, odds

_ROUTINE = 3  # the time of asking from which a question is a habit, not a search of the past
_ECHO = 0.7  # the share of their terms that two askings of one question have in common
_GLANCE_TOKENS = 400  # for a message that is probably not about the past
_RELATED = 0.2  # the share of a question that a related piece holds
_ALIKE = 3.0  # standard deviations at which an embedding stands out
_OPENING_ROUNDS = 2
_COVER_ODDS = 10.0  # log-odds for holding the whole of an everyday request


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
    # An everyday request matches all its old askings, so only what the user told is searched.
    habit = _is_routine(history, query)
    matched = match(history, history.told if habit else history.index, question, earlier)
    if _window_answers(history, matched, shown, allowed):
        return []

    routine = habit or _echoes(history, question, matched) + 1 >= _ROUTINE
    if not question.looks_back and (routine or _is_lookup(history, matched, allowed)):
        allowed &= table["told"] & (table["wording"] != cues.wording(query.text.casefold()))
        searching = False
    else:
        searching = _searches_the_past(history, question, matched, allowed, likeness)
    if not searching:
        alike = likeness is not None and likeness >= _ALIKE
        allowed &= ~table["only_asks"] & ((matched.cover >= _RELATED) | alike)
        if not allowed.any():
            return []

    if habit:
        total, tied = _COVER_ODDS * matched.cover, allowed
    else:
        total, tied = odds(history, question, matched, likeness)
    if question.about_the_start:
        opening = here & (table["round"] <= _OPENING_ROUNDS)
        total, tied = total + 5.0 * opening, tied | opening
    numbers = best_first(history, total, allowed & tied, matched.score > 0)
    budget = query.budget if searching else min(query.budget, _GLANCE_TOKENS)
    return pack(history, query, numbers, shown, budget)


def _window_answers(history: History, matched: Match, shown: Mask, allowed: Mask) -> bool:
    """Whether the window holds most of the question, and nothing earlier comes close."""
    table = history.table()
    in_view = _best(matched.cover, shown & ~table["asks"] & table["told"])
    return in_view > 0.6 and _best(matched.cover, allowed & ~table["only_asks"]) < 0.7 * in_view


def _is_routine(history: History, query: Query) -> bool:
    text = query.text.casefold()
    return history.times_said[cues.wording(text)] >= _ROUTINE and not cues.looks_back(text)


def _echoes(history: History, question: Question, matched: Match) -> int:
    """How often the user has asked it before, in nearly the same words."""
    table = history.table()
    shared = np.bincount(matched.found.document, minlength=len(history.pieces))
    alike = shared >= _ECHO * np.maximum(table["terms"], len(question.terms))
    alike &= matched.cover >= 0.9 * matched.known  # not if it now names something else
    return int((alike & table["user"] & table["asks"]).sum())


def _is_lookup(history: History, matched: Match, allowed: Mask) -> bool:
    """Whether it is most like something that tools answered before."""
    table = history.table()
    asked = _best(matched.cover, table["looked_up"])
    told = _best(matched.cover, allowed & table["told"] & ~table["looked_up"])
    return asked > max(0.6 * matched.known, 1.5 * told)


def _searches_the_past(
    history: History, question: Question, matched: Match, allowed: Mask, likeness: Scores | None
) -> bool:
    table = history.table()
    cover = _best(matched.cover, allowed & (table["told"] | ~table["user"]))
    personal = question.about_self or question.looks_back or bool(matched.headed.any())
    alike = likeness is not None and float(likeness.max()) >= _ALIKE
    return question.asks and (personal or alike or cover >= _RELATED)


def _best(scores: Scores, among: Mask) -> float:
    return float(scores[among].max(initial=0))
