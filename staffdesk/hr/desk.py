"""One company's HR records and rules, put together for the tools, the API and the terminal."""

from staffdesk.clock import Clock, system_clock
from staffdesk.hr.access import identify
from staffdesk.hr.company import Company
from staffdesk.hr.leave.accounts import Accounts
from staffdesk.hr.leave.charges import Tariff
from staffdesk.hr.leave.flow import LeaveFlow
from staffdesk.hr.policy import Handbook
from staffdesk.hr.records import Person
from staffdesk.hr.source import HRSource
from staffdesk.hr.sql_source import SqlSource
from staffdesk.hr.workdays import Calendar
from staffdesk.persistence.database import Database


class Desk:
    """Every method blocks, and may be called from any thread.

    Policy documents and leave that is filed here live in `database`, whatever the `source`.
    """

    def __init__(
        self,
        database: Database,
        company: Company,
        source: HRSource | None = None,
        clock: Clock = system_clock,
    ) -> None:
        self.database = database
        self.company = company
        self.source = source or SqlSource(database, lambda: clock().astimezone(company.zone))
        self.calendar = Calendar(company)
        self.tariff = Tariff(company, self.calendar)
        self.accounts = Accounts(database, self.source, self.tariff)
        self.leave = LeaveFlow(self.accounts)
        self.handbook = Handbook(database)

    def identify(self, key_or_name: str) -> Person:
        """Raises `NotFound`, or `Conflict` with the namesakes to choose from."""
        return identify(self.source, key_or_name)
