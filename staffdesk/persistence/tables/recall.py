"""Embeddings of messages, kept so that a restart does not pay for them again."""

from sqlalchemy import Column, ForeignKey, Table

from staffdesk.persistence.tables.chat import messages
from staffdesk.persistence.tables.columns import Key, LongBytes, RowId, metadata

vectors = Table(
    "ast_chat_vector",
    metadata,
    Column("message_id", RowId, ForeignKey(messages.c.id, ondelete="CASCADE"), primary_key=True),
    Column("model", Key(200), nullable=False),
    Column("body", LongBytes, nullable=False),  # 16-bit floats, a vector for each of its pieces
)
