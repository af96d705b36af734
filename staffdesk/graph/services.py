"""Everything that the nodes work with."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from langgraph.runtime import Runtime

from staffdesk.clock import Clock
from staffdesk.errors import Unauthenticated
from staffdesk.graph.state import Context
from staffdesk.hr.records import Person
from staffdesk.llm.client import ModelClient
from staffdesk.memory.recall import Recall
from staffdesk.memory.rules import Rules
from staffdesk.memory.worker import MemoryWorker
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings
from staffdesk.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    model: ModelClient
    toolbox: Toolbox
    rules: Rules
    recall: Recall
    worker: MemoryWorker
    employee: Callable[[str], Person]
    """Blocks. Raises for anyone who may not sign in."""
    company_name: str
    zone: ZoneInfo
    clock: Clock
    coached: bool = False
    """The model is a small one, with instructions of its own."""
    default_employee: str = ""
    """For Studio alone, where nobody signs in."""

    def now(self) -> datetime:
        return self.clock().astimezone(self.zone)

    def asking(self, runtime: Runtime[Context]) -> str:
        given = runtime.context.employee_id if runtime.context else ""
        if employee_id := given or self.default_employee:
            return employee_id
        raise Unauthenticated("unauthenticated")
