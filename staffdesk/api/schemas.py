"""JSON at the edge is camelCase. A tool's result is passed on as the tool gave it."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic.alias_generators import to_camel

from staffdesk.texts.cleaning import clean

LARGEST_ID = 2**63 - 1
Text = Annotated[
    str, BeforeValidator(lambda given: clean(given) if isinstance(given, str) else given)
]
"""Any text from a client, made safe to store and to look up."""


class Schema(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, from_attributes=True)


class Records[T](Schema):
    records: list[T]


class Page[T](Records[T]):
    has_more: bool
    next_cursor: int | None


_camel_key = lru_cache(maxsize=1024)(to_camel)


def camel(value: Any) -> Any:
    """Plain data with its keys in camelCase."""
    if isinstance(value, dict):
        return {_camel_key(k) if isinstance(k, str) else k: camel(v) for k, v in value.items()}
    return [camel(item) for item in value] if isinstance(value, list | tuple) else value
