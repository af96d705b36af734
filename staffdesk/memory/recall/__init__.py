"""Recall: the earlier passages that bear on a question, word for word, with no chat-model call."""

from staffdesk.memory.recall.passages import Passage, Query, quote
from staffdesk.memory.recall.service import Recall

__all__ = ["Passage", "Query", "Recall", "quote"]
