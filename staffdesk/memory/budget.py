"""Shares the token budget between the window and recall. No I/O.

What the summaries and facts leave goes first to the last rounds, then to recall, and then to the
window's older rounds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from staffdesk.memory.recall import Passage
from staffdesk.memory.rounds import Round

_SHORTEST_ROUND = 24  # tokens; below this, a shortened round would say nothing


@dataclass(frozen=True)
class Recent:
    rounds: tuple[Round, ...]
    whole_after: int
    """Rounds above this number are in the prompt word for word."""
    left: int
    """Tokens for recall and older rounds."""


def recent_rounds(window: Sequence[Round], current: int, room: int, count: int) -> Recent:
    """The last `count` rounds before the current one, or as much of them as fits."""
    wanted = window[-count:]
    if (cost := sum(r.tokens for r in wanted)) <= room:
        return Recent(tuple(wanted), (wanted[0].number if wanted else current) - 1, room - cost)
    # They cannot all stay. Recall keeps a share, since only it can reach what is left out.
    left, kept, whole_after = room * 3 // 4, list[Round](), 0
    for each in reversed(wanted):
        if each.tokens > left or each.tokens > room // 2:
            whole_after = whole_after or each.number
            share = min(left, room // (4 if kept else 2))
            if share < _SHORTEST_ROUND or (kept and each.tokens <= room // 2):
                break
            each = each.shortened(share)
        kept.append(each)
        left -= each.tokens
    return Recent(tuple(kept[::-1]), whole_after or current - 1, room - sum(r.tokens for r in kept))


def fit(
    window: Sequence[Round], recent: Recent, passages: Sequence[Passage], session_id: str
) -> tuple[list[Round], list[Passage]]:
    """The rounds and passages for the prompt. `passages` together fit in `recent.left`."""
    rounds, quoted = list(recent.rounds), list(passages)
    left = recent.left - sum(passage.tokens for passage in quoted)
    first = rounds[0].number if rounds else 0
    for older in reversed([r for r in window if r.number < first]):
        elsewhere = [p for p in quoted if (p.session_id, p.round) != (session_id, older.number)]
        cost = older.tokens - sum(p.tokens for p in quoted) + sum(p.tokens for p in elsewhere)
        if cost > left:
            break
        rounds.insert(0, older)
        quoted, left = elsewhere, left - cost
    return rounds, quoted
