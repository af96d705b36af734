"""DingTalk files a change to an approved request as a new record under the same number."""

from collections.abc import Sequence
from typing import Any

AMENDS, REVOKES = ":amends", ":revokes"
"""How a follow-up's id ends. An amendment's has `@` and the time of filing before that."""


def as_followed_up(
    rows: Sequence[dict[str, Any]], known: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """An approved amendment or withdrawal takes its request's place, whichever file came first."""
    numbers = {row["number"] for row in rows} - {None}
    latest = {row["id"]: row for row in known if row["number"] in numbers}
    for row in rows:
        # An older export does not reopen what a newer one has shown as decided.
        if not (row["status"] == "pending" and latest.get(row["id"], row)["status"] != "pending"):
            latest[row["id"]] = row
    amendment, revoked = {}, set()
    for key, row in sorted(latest.items(), key=lambda item: item[0].rpartition("@")[2]):
        if key.endswith(AMENDS) and row["status"] == "approved":
            amendment[row["number"]] = key
        elif key.endswith(REVOKES) and row["status"] == "cancelled":
            revoked.add(row["number"])

    def status(key: str, row: dict[str, Any]) -> str:
        if row["status"] != "approved" or row["number"] is None:
            return str(row["status"])
        if row["number"] in revoked:
            return "cancelled"
        return "approved" if amendment.get(row["number"], key) == key else "amended"

    return [row | {"status": status(key, row)} for key, row in latest.items()]
