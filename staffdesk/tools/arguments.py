"""Argument types that take what models really send: 2026 for "2026", 下午 for "pm"."""

from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

from staffdesk.hr.date_words import split_half
from staffdesk.hr.records import Half


def _as_text(value: object) -> object:
    if isinstance(value, str):
        return value.replace("\0", "").strip()  # PostgreSQL refuses NUL
    return str(value) if type(value) is int else value


def _as_half(value: object) -> object:
    return split_half(value)[1] or value.strip().lower() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_as_text)]
Words = Text | None
HalfDay = Annotated[Half | None, BeforeValidator(_as_half)]
Hours = Annotated[Decimal, Field(ge=0, le=10_000), WithJsonSchema({"type": "number"})] | None
