"""What an import did, or would do."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from staffdesk.hr.importing.batch import Skipped
from staffdesk.hr.importing.links import Unlinked


@dataclass(frozen=True)
class Report:
    file: str
    layout: str | None
    """None for a file that was refused."""
    people: int = 0
    records: int = 0
    """Distinct person-days, approvals, punches, payslips, people or passages."""
    added: int = 0
    updated: int = 0
    skipped: tuple[Skipped, ...] = ()
    totals: dict[str, Decimal | int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    """What else the admin should know, such as a sheet that was not read."""
    unlinked: tuple[Unlinked, ...] = ()
    """Whose records wait to be linked after this file, whichever file brought them."""

    def as_json(self) -> dict[str, Any]:
        return {
            "file": self.file,
            "layout": self.layout,
            "people": self.people,
            "records": self.records,
            "added": self.added,
            "updated": self.updated,
            "skipped": [each._asdict() for each in self.skipped],
            "totals": {
                name: int(n) if n == int(n) else float(n) for name, n in self.totals.items()
            },
        }
