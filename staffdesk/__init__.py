"""An employee assistant that a company runs itself."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from staffdesk.assistant import Assistant

__all__ = ["Assistant"]


def __getattr__(name: str) -> object:
    """On demand, so that a command which needs no graph does not wait for LangGraph to load."""
    if name == "Assistant":
        from staffdesk.assistant import Assistant

        return Assistant
    raise AttributeError(name)
