"""The usage rows of each day that is over, added up once."""

from sqlalchemy import Column, Date, Table

from staffdesk.persistence.tables.columns import Exact, Key, RowId, metadata

days = Table(
    "ast_usage_day",
    metadata,
    Column("zone", Key(64), primary_key=True),
    Column("day", Date, primary_key=True),
    Column("calls", RowId, nullable=False),
    Column("failures", RowId, nullable=False),
    Column("prompt_tokens", RowId, nullable=False),
    Column("cached_tokens", RowId, nullable=False),
    Column("completion_tokens", RowId, nullable=False),
    Column("cost", Exact),
)
