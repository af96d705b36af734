"""Full-text search in Chinese and English, in memory, and so the same on every database."""

from staffdesk.search.index import Index, Matches
from staffdesk.search.words import terms

__all__ = ["Index", "Matches", "terms"]
