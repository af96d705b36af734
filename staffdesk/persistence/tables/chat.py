"""Conversations, their memory, their checkpoints and what they cost."""

from sqlalchemy import JSON, Boolean, Column, Date, Double, ForeignKey, Index, Integer, Table

from staffdesk.persistence.tables.columns import (
    Exact,
    Key,
    LongBytes,
    LongText,
    Moment,
    RowId,
    metadata,
)


def _of_session(*, primary_key: bool = False) -> Column[str]:
    owner = ForeignKey("ast_chat_session.id", ondelete="CASCADE")
    return Column("session_id", Key(36), owner, primary_key=primary_key, nullable=False)


# Whatever stores a message updates this row first. That lock makes one employee's messages
# commit in the order of their ids, so a reader can follow them with "id > the last one seen".
owners = Table(
    "ast_chat_owner",
    metadata,
    Column("employee_id", Key(64), primary_key=True),
    # Goes up when any of their messages is deleted or excluded: copies are then out of date.
    Column("erasures", Integer, nullable=False),
    Column("minute_start", Moment, nullable=False),
    Column("minute_messages", Integer, nullable=False),
    Column("day", Date, nullable=False),
    Column("day_tokens", RowId, nullable=False),
)

sessions = Table(
    "ast_chat_session",
    metadata,
    Column("id", Key(36), primary_key=True),
    Column("employee_id", Key(64), nullable=False),
    Column("title", LongText, nullable=False),
    Column("message_count", Integer, nullable=False),
    Column("rounds", Integer, nullable=False),
    Column("last_message_id", RowId),
    Column("lease", Key(32)),
    Column("lease_until", Moment),
    Column("stop_requested", Boolean, nullable=False),
    Column("family", Key(36)),  # shared by the branches of one conversation
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index(None, "employee_id", "updated_at"),
    Index(None, "family"),
)

messages = Table(
    "ast_chat_message",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=True),
    _of_session(),
    Column("employee_id", Key(64), nullable=False),
    Column("round", Integer, nullable=False),  # from 1; a question and its answer share it
    Column("role", Key(9), nullable=False),  # USER or ASSISTANT
    Column("content", LongText, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("status", Key(9), nullable=False),  # complete, stopped or cut_off
    # Still in the owner's history, but out of every prompt, summary and recall.
    Column("excluded", Boolean, nullable=False),
    Column("exchanges", JSON(none_as_null=True)),  # the tool calls and results behind an answer
    Column("recalled", JSON(none_as_null=True)),  # ids of the messages quoted in its prompt
    Column("budget", JSON(none_as_null=True)),  # the tokens in that prompt, by part
    Column("request_key", Key(64), unique=True),  # a hash of employee and Idempotency-Key
    Column("created_at", Moment, nullable=False),
    Index(None, "session_id", "round", "role", unique=True),
    Index(None, "employee_id", "id"),
    sqlite_autoincrement=True,  # a deleted message's id must not be used again
)

contexts = Table(
    "ast_chat_session_context",
    metadata,
    _of_session(primary_key=True),
    Column("version", Integer, nullable=False),
    Column("session_memory", LongText, nullable=False),
    Column("session_memory_base_message_id", RowId),
    Column("session_memory_range_end_message_id", RowId),
    Column("compact_summary", LongText, nullable=False),
    Column("compact_summary_base_message_id", RowId),
    Column("compact_summary_range_end_message_id", RowId),
    Column("session_memory_round", Integer, nullable=False),  # the round of each range's end
    Column("compact_summary_round", Integer, nullable=False),
    Column("window_base_round", Integer, nullable=False),  # the window starts after this round
    Column("micro_end_round", Integer, nullable=False),
    Column("retention_kept", Integer, nullable=False),
    Column("retention_checked", Integer, nullable=False),
    Column("retention_latest", Double),
    Column("due_at", Moment, index=True),  # set while memory work is queued or running
    Column("due_marks", Integer, nullable=False),  # tells a worker that more fell due meanwhile
    Column("forced", Boolean, nullable=False),
    Column("failures", Integer, nullable=False),
)

summaries = Table(
    "ast_chat_summary",
    metadata,
    _of_session(primary_key=True),
    Column("level", Key(5), primary_key=True),  # micro, mid or final
    Column("first_round", Integer, primary_key=True, autoincrement=False),
    Column("last_round", Integer, nullable=False),
    Column("text", LongText, nullable=False),
    Column("decisions", JSON, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("merged", Boolean, nullable=False),  # into the level above
    Index(None, "session_id", "merged"),
)

facts = Table(
    "ast_chat_fact",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=True),
    _of_session(),
    Column("message_id", RowId, nullable=False),
    Column("round", Integer, nullable=False),
    Column("kind", Key(12), nullable=False),
    Column("text", LongText, nullable=False),
    Column("tokens", Integer, nullable=False),
    Column("superseded", Boolean, nullable=False),
    Index(None, "session_id", "superseded", "id"),
    sqlite_autoincrement=True,
)

# No foreign key: what was spent stays on record after a conversation is deleted.
usage = Table(
    "ast_chat_llm_usage",
    metadata,
    Column("id", RowId, primary_key=True, autoincrement=True),
    Column("session_id", Key(36), nullable=False),
    Column("employee_id", Key(64), nullable=False),
    Column("purpose", Key(12), nullable=False),
    Column("model", Key(200), nullable=False),
    Column("prompt_tokens", Integer, nullable=False),
    Column("cached_tokens", Integer, nullable=False),
    Column("completion_tokens", Integer, nullable=False),
    Column("estimated", Boolean, nullable=False),
    Column("cost", Exact),
    Column("latency_ms", Integer, nullable=False),
    Column("success", Boolean, nullable=False),
    Column("error", Key(40)),
    Column("created_at", Moment, nullable=False, index=True),
)

checkpoints = Table(
    "ast_checkpoint",
    metadata,
    Column("thread_id", Key(128), primary_key=True),
    Column("namespace", Key(255), primary_key=True),
    Column("checkpoint_id", Key(64), primary_key=True),
    Column("parent_id", Key(64)),
    Column("encoding", Key(16), nullable=False),
    Column("body", LongBytes, nullable=False),
)

checkpoint_writes = Table(
    "ast_checkpoint_write",
    metadata,
    Column("thread_id", Key(128), primary_key=True),
    Column("namespace", Key(255), primary_key=True),
    Column("checkpoint_id", Key(64), primary_key=True),
    Column("task_id", Key(64), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("channel", Key(255), nullable=False),
    Column("encoding", Key(16), nullable=False),
    Column("body", LongBytes, nullable=False),
)

tokens = Table(
    "ast_access_token",
    metadata,
    Column("digest", Key(64), primary_key=True),  # the token itself is never stored
    Column("employee_id", Key(64), nullable=False, index=True),
    Column("expires_at", Moment, nullable=False),
)
