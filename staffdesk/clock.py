"""Time is a parameter, so that tests can set it."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]
"""Returns the present moment, with a time zone."""


def system_clock() -> datetime:
    return datetime.now(UTC)
