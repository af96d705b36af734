"""What recall is asked, what it returns, and how that is written into a prompt."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from itertools import groupby

from staffdesk.llm.tokens import count_tokens
from staffdesk.texts import Language, say

DATE_TOKENS = 12  # a line such as [2026-01-05]


@dataclass(frozen=True, slots=True)
class Query:
    employee_id: str
    session_id: str
    text: str
    message_id: int
    """The question's own row. Only earlier messages are recalled."""
    now: datetime
    """In the zone that dates are read and quoted in."""
    window_round: int
    """Later rounds of this conversation are in the prompt, unless recall takes their room."""
    kept_round: int
    """Later rounds of this conversation are in the prompt for certain, and never recalled."""
    budget: int
    erasures: int
    """The owner's count of deletions. When it rises, their index is built again."""
    left_behind: tuple[str, ...] = ()
    """Conversations that nothing is recalled from."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A message, or a piece of a long one with an ellipsis where it was cut."""

    message_id: int
    session_id: str
    round: int
    role: str
    text: str
    at: datetime
    tokens: int
    """Its cost as quoted. The best passage of each day also pays for that day's heading."""


def quote(passages: Iterable[Passage], zone: tzinfo, language: Language) -> str:
    """The passages in order of time, under their dates, each with its speaker."""

    def day_of(passage: Passage) -> date:
        return passage.at.astimezone(zone).date()

    lines = []
    for day, said in groupby(sorted(passages, key=lambda p: (day_of(p), p.message_id)), day_of):
        lines.append(f"[{day}]\n")
        lines += [_line(passage.role, passage.text, language) for passage in said]
    return "".join(lines)


def line_tokens(role: str, text: str) -> int:
    return count_tokens(_line(role, text, "en"))


def _line(role: str, text: str, language: Language) -> str:
    return f"{say(language, f'recall.{role}')}: {text}\n"
