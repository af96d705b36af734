"""How likely each piece is to hold what a question is after.

The signals add up to log-odds. Their weights come from a logistic fit, rounded; see
docs/recall-figures.md for what was fitted and what was held out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffdesk.memory.recall.history import History
from staffdesk.memory.recall.question import DAY, Question
from staffdesk.search import Index, Matches

Scores = NDArray[np.float64]
Mask = NDArray[np.bool_]

_NEAR, _WIDE = 2, 8  # places on each side that count as the same exchange, and the same topic
_CONTEXT_TERMS = 16
_PART_OF_A_WORD = 0.5
_SPEAKER_LINES = 100  # under one heading, from which it is a speaker's name and not a subject


@dataclass(frozen=True)
class Match:
    """How a question's terms fall on a history. The arrays have an entry for each piece."""

    found: Matches
    worth: Scores  # of each term
    score: Scores
    cover: Scores
    """The share of the question, by the rarity of its terms, that the piece holds."""
    known: float
    """The share of the question that any piece holds."""
    headed: Mask
    """Under a heading that the question names."""


def match(history: History, index: Index, question: Question, earlier: Mask) -> Match:
    table, terms = history.table(), question.terms
    headed = np.zeros(len(earlier), np.bool_)
    for label in filter(set(terms).issuperset, history.headings):
        under = table["heading"] == history.headings[label]
        headed |= under & ~table["only_asks"]
        if under.sum() > min(_SPEAKER_LINES, len(earlier) / 10):
            # A speaker: their name elsewhere is mostly a greeting.
            name = label | {f"{term[:4]}*" for term in label}
            terms = [term for term in terms if term not in name]
    found = index.matches(terms)
    kept = earlier[found.document]
    found = Matches(found.term[kept], found.document[kept], found.count[kept])
    holding = np.bincount(found.term, minlength=len(terms))
    worth = index.rarity(np.maximum(holding, 1))
    worth *= [_PART_OF_A_WORD if term.endswith("*") else 1 for term in terms]
    gains, whole = worth[found.term], worth.sum() or 1
    score = np.bincount(found.document, gains * index.strength(found), len(earlier))
    cover = np.bincount(found.document, gains, len(earlier)) / whole
    known = worth[holding > 0].sum() / whole
    return Match(found, worth, score.astype(np.float64, copy=False), cover, known, headed)


def odds(
    history: History, question: Question, matched: Match, likeness: Scores | None
) -> tuple[Scores, Mask]:
    """Each piece's log-odds, and whether anything at all ties it to the question.

    `likeness` is the similarity of embeddings, in standard deviations from the mean.
    """
    table, places = history.table(), history.places()
    user, asks, spoken = table["user"], table["asks"], ~table["filler"]
    # An earlier question matches well and tells nothing, so it does not set the scale.
    direct = np.minimum(matched.score / (matched.score[~table["only_asks"]].max(initial=0) or 1), 1)
    near, wide = _context(matched, places, spoken)
    prompted = np.bincount(places + 1, direct * (asks & spoken))[places] * spoken
    own = table["told"] & user & (question.about_self and not question.about_assistant)

    total = 2.7 * near + 1.6 * wide + 1.5 * prompted + 2.5 * matched.headed
    total += 2.3 * table["new_terms"] / (table["terms"] + 1) + 0.9 * table["fresh_share"]
    total += 0.5 * table["about_self"] - 0.6 * asks + 2.5 * own + 0.4 * np.log1p(table["tokens"])
    total += (2.8 if question.asks_how_many else 0.7) * table["gives_a_figure"]
    if not question.looks_back:
        total -= 2.0 * table["only_asks"]
    if not matched.headed.any():
        total += 2.5 * (~user if question.about_assistant and question.looks_back else user)
    if question.asks_when:
        total += 1.8 * table["names_a_time"]
    tied = (direct > 0) | (spoken & ((wide > 0) | matched.headed))
    # A paraphrase may share no word with a short remark of the user's own.
    tied |= own & (table["new_terms"] > 2) & (table["tokens"] < 80)
    if question.period:
        start, end = question.period
        since = table["time"] >= start
        during = since & (table["time"] < end)
        total += 1.0 * during + 2.0 * (since & (table["time"] < end + 7 * DAY))  # told afterwards
        tied |= during & spoken
    if likeness is None:
        return total + 2.6 * np.sqrt(direct), tied
    return total + 2.0 * np.sqrt(direct) + 0.6 * likeness, tied | (likeness > 1)


def _context(matched: Match, places: NDArray[np.int64], spoken: Mask) -> list[Scores]:
    """How much of the question is said around each piece: close by, and in its stretch of talk."""
    found, margin = matched.found, _WIDE + 1
    present = np.bincount(found.term).nonzero()[0]
    rarest = present[(-matched.worth[present]).argsort()[:_CONTEXT_TERMS]]
    line = np.full(len(matched.worth), -1)
    line[rarest] = np.arange(len(rarest))
    kept = spoken[found.document] & (line[found.term] >= 0)
    size = int(places.max()) + 1
    marks = np.zeros((len(rarest), size + 2 * margin), np.int16)
    marks[line[found.term[kept]], places[found.document[kept]] + margin] = 1
    running = marks.cumsum(axis=1, dtype=np.int16)  # differences survive its wrapping round
    scores = []
    for reach in (_NEAR, _WIDE):
        ahead, behind = running[:, margin + reach :], running[:, margin - reach - 1 :]
        counts = (ahead[:, :size] - behind[:, :size]).astype(np.float32)
        # A term that comes up in one stretch only is rare, however often it is said there.
        rarity = np.log((size + 1) / ((counts > 0).sum(axis=1) + 0.5)).astype(np.float32)
        said = np.einsum("t,tp->p", rarity, counts / (counts + 0.7))
        scores.append((said / (said.max() or 1))[places].astype(np.float64))
    return scores
