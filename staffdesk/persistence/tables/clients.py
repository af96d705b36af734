"""What finds a conversation again from the history that an OpenAI client resends."""

from sqlalchemy import Column, ForeignKey, Index, Table

from staffdesk.persistence.tables.chat import messages
from staffdesk.persistence.tables.columns import Key, RowId, metadata

fingerprints = Table(
    "ast_chat_fingerprint",
    metadata,
    Column("message_id", RowId, ForeignKey(messages.c.id, ondelete="CASCADE"), primary_key=True),
    Column("employee_id", Key(64), nullable=False),
    Column("alone", Key(32), nullable=False),  # a hash of the message
    Column("in_context", Key(32), nullable=False),  # and of every question before it
    Index(None, "employee_id", "message_id"),
    Index(None, "employee_id", "alone", "message_id"),
    Index(None, "employee_id", "in_context", "message_id"),
)
