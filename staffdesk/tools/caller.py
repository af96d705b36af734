"""Who a tool is working for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from langchain_core.tools import InjectedToolArg

from staffdesk.texts import Language


@dataclass(frozen=True)
class Caller:
    employee_id: str
    """From the verified credential, never from the model."""
    now: datetime
    """In the company's time zone."""
    language: Language = "en"


SignedIn = Annotated[Caller, InjectedToolArg]
"""Annotate a tool's `caller` parameter with this. The model neither sees nor sets it."""
