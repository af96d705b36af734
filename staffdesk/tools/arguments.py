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


def _as_words(value: object) -> object:
    """Small models fill in what they mean to leave out."""
    return None if str(value).lower() in ("null", "none", "false") else _as_text(value)


def _as_half(value: object) -> object:
    words = _as_words(value)
    return split_half(words)[1] or words.lower() if isinstance(words, str) else words


Text = Annotated[str, BeforeValidator(_as_text)]
Words = Annotated[str | None, BeforeValidator(_as_words)]
HalfDay = Annotated[Half | None, BeforeValidator(_as_half)]
Hours = Annotated[Decimal, Field(ge=0, le=10_000), WithJsonSchema({"type": "number"})] | None
