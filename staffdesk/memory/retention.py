"""Measures what a new summary kept of the key facts and decisions, and puts back the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from staffdesk.llm.tokens import clip, count_tokens
from staffdesk.memory.facts import share_found
from staffdesk.search import terms

_KEPT = 0.6  # of an item's terms; a summary may reword it


@dataclass(frozen=True)
class Retention:
    checked: int = 0
    missing: tuple[str, ...] = ()

    @property
    def kept(self) -> int:
        return self.checked - len(self.missing)

    @property
    def rate(self) -> float | None:
        return self.kept / self.checked if self.checked else None


def measure(items: Iterable[str], summaries: Iterable[str]) -> Retention:
    written = set(terms("\n".join(summaries), characters=True))
    distinct = dict.fromkeys(items)
    return Retention(len(distinct), tuple(i for i in distinct if share_found(i, written) < _KEPT))


def within(items: Sequence[str], tokens: int) -> tuple[str, ...]:
    """As many whole items as fit, preferring the last."""
    chosen = []
    for item in reversed(list(dict.fromkeys(items))):
        if (cost := count_tokens(item) + 3) <= tokens:
            chosen.append(item)
            tokens -= cost
    return tuple(chosen[::-1])


def repair(summary: str, missing: Sequence[str], tokens: int) -> str:
    """The summary with what it lost added as lines, in at most that many tokens."""
    room = max(tokens // 3, tokens - count_tokens(summary))
    lines = "".join(f"\n- {item}" for item in within(missing, room))
    return clip(summary, tokens - count_tokens(lines)) + lines
