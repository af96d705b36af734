"""A question, as recall reads it."""

from dataclasses import dataclass
from datetime import datetime, time
from typing import Self

from staffdesk.memory.recall import cues
from staffdesk.memory.recall.dates import named_days

_ENDS = 300  # characters read at each end of a long message, which is where it asks
DAY = 86_400


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    terms: list[str]
    asks: bool
    asks_when: bool
    asks_how_many: bool
    looks_back: bool
    about_self: bool
    about_assistant: bool
    about_the_start: bool
    period: tuple[float, float] | None
    """The days that it names, as timestamps."""

    @classmethod
    def read(cls, message: str, now: datetime) -> Self:
        if len(message) > 2 * _ENDS:
            message = f"{message[:_ENDS]}\n{message[-_ENDS:]}"
        text, period = message.casefold(), None
        if (days := named_days(text, now.date())) and 1970 < days[0].year <= now.year:
            start, end = (datetime.combine(day, time(), now.tzinfo).timestamp() for day in days)
            period = start, end + DAY
        return cls(
            text=message,
            terms=cues.sought_terms(text),
            asks=cues.asks(text),
            asks_when=cues.asks_when(text),
            asks_how_many=cues.asks_how_many(text),
            looks_back=cues.looks_back(text),
            about_self=cues.about_self(text),
            about_assistant=cues.about_listener(text),
            about_the_start=cues.about_the_start(text),
            period=period,
        )
