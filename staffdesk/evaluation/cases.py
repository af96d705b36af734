"""The labelled requests. `cases.toml` explains their fields."""

import tomllib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.resources import files
from typing import Any

ASKED_AT = datetime(2026, 9, 16, 7, tzinfo=UTC)
"""Fixed, so that the labels hold and runs on different days compare."""


@dataclass(frozen=True)
class Case:
    say: str
    topic: str = ""
    held_out: bool = False
    by: str = "E001"
    before: str | None = None
    tool: str | None = None
    avoid: str | None = None
    args: dict[str, Any] = field(default_factory=dict)
    finds: str | None = None
    figure: str | None = None


def labelled_cases() -> list[Case]:
    topics = tomllib.loads(files(__package__).joinpath("cases.toml").read_text("utf-8"))
    return [
        Case(topic=topic, held_out=position % 3 == 0, **fields)
        for topic, cases in topics.items()
        for position, fields in enumerate(cases, start=1)
    ]
