"""Keeps the people in the database in step with what all imported files say about them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update

from staffdesk.errors import Conflict
from staffdesk.hr.importing import linking, person_ids, profiles
from staffdesk.hr.importing.batch import KEY_KINDS, PLACE
from staffdesk.hr.importing.linking import Group, Identity
from staffdesk.hr.importing.reporting_lines import name_managers
from staffdesk.hr.importing.shelving import Shelves
from staffdesk.hr.records import DEMO
from staffdesk.persistence.references import in_portions, in_use, repoint
from staffdesk.persistence.tables import hr
from staffdesk.persistence.tables.importing import identities


class Directory:
    """Loaded whole, changed through `admit` or an identity's `pinned_to`, and then settled."""

    def __init__(self, connection: Connection, merges_accounts: bool = True) -> None:
        self._connection = connection
        self._merges_accounts = merges_accounts
        self.people = {row.id: row._asdict() for row in connection.execute(select(hr.people))}
        self._keys = {
            (row.value, row.kind): row.person_id
            for row in connection.execute(select(hr.person_keys))
        }
        self.identities = [Identity(**r._asdict()) for r in connection.execute(select(identities))]
        for identity in self.identities:
            identity.keys = tuple((kind, value) for kind, value in identity.keys)
        self._stored = {each.id: dict(vars(each)) for each in self.identities}
        self._numbers = count(max(self._stored, default=0) + 1)
        self.identities += self._not_imported()
        self.added: set[str] = set()
        self.updated: set[str] = set()
        self.unmanaged: dict[str, str] = {}
        self.parted: set[str] = set()
        """People from whom records were taken that had been linked to them."""

    def admit(self, newcomers: Iterable[Identity], run: int) -> list[Identity]:
        """Each of a file's identities, as it is known from now on."""
        known = {(each.source, each.name, each.keys): each for each in self.identities}
        admitted = []
        for new in newcomers:
            identity = known.setdefault((new.source, new.name, new.keys), new)
            if identity is new:
                new.id = next(self._numbers)
                self.identities.append(new)
            # A later file may have fewer columns. Only on leaving does it speak by silence.
            kept = {
                fact: value for fact, value in identity.facts.items() if fact not in _voided(new)
            }
            identity.facts, identity.run = kept | new.facts, run
            identity.has_namesake |= new.has_namesake
            admitted.append(identity)
        linking.correct(self.identities, run)
        return admitted

    def groups(self) -> dict[str, Group]:
        members = defaultdict(list)
        for identity in self.identities:
            members[identity.person_id].append(identity)
        return {person_id: Group(each) for person_id, each in members.items()}

    def settle(self, shelves: Shelves) -> None:
        """Decide anew who is who, and move whatever is stored under an id that has changed."""
        taken = [*self.people, *(value for value, kind in self._keys if kind == "former_id")]
        used = in_use(self._connection)
        ids = person_ids.assign(linking.group(self.identities), taken, used)
        accounts = Counter(heir for former, heir in ids.heirs.items() if former in used)
        if not self._merges_accounts and (shared := [p for p, n in accounts.items() if n > 1]):
            merged = sorted(former for former in used if ids.heirs.get(former) == shared[0])
            raise Conflict("both_signed_in", people=", ".join(merged))
        for person_id, group in ids.groups.items():
            for member in group.members:
                member.person_id = person_id
        heirs = {former: heir for former, heir in ids.heirs.items() if former != heir}
        forebears = Counter(ids.heirs.values())
        # Where one id only becomes another, no two records can meet.
        mixed = ids.parted | {former for former, heir in heirs.items() if forebears[heir] > 1}
        shelves.hand_over(mixed, {each.id: each.person_id for each in self.identities}, ids.heirs)
        if heirs:
            self._succeed(heirs)
        self.parted = {ids.heirs[former] for former in ids.parted}
        changed = [each for each in self.identities if self._stored.get(each.id) != vars(each)]
        self._save_keys(heirs)
        touched = self.parted | {each.person_id for each in changed}
        self._save_people({person_id: ids.groups[person_id] for person_id in touched})
        self._upsert(identities, [*map(vars, changed)], lambda row: row["id"] in self._stored)

    def _not_imported(self) -> Iterator[Identity]:
        """People who were put there some other way, such as the demo company's."""
        keys = defaultdict(list)
        for (value, kind), person_id in self._keys.items():
            if kind in KEY_KINDS and kind != "employee_no":
                keys[person_id].append((kind, value))
        for person_id in sorted(self.people.keys() - {each.person_id for each in self.identities}):
            person, number = self.people[person_id], next(self._numbers)
            own = (("employee_no", person["employee_no"] or person_id), *keys[person_id])
            stated = ("alias", "department", "title", "phone", "hired_on", "career_started_on")
            facts = {fact: str(person[fact]) for fact in stated if person[fact]}
            apart = number if person["source"] == DEMO else None
            yield Identity(
                number, person["source"], person["name"], own, facts, person_id, pinned_to=apart
            )

    def _succeed(self, heirs: dict[str, str]) -> None:
        """An admin or a manager who was appointed under the former id stays one."""
        for portion in in_portions({*heirs, *heirs.values()}):
            self._connection.execute(delete(hr.people).where(hr.people.c.id.in_(portion)))
        repoint(self._connection, heirs)
        for former, heir in heirs.items():
            gone = self.people.pop(former)
            stays = self.people.setdefault(heir, gone | {"id": heir})
            stays |= {name: stays[name] or gone[name] for name in ("is_admin", "manager_id")}
        for person_id, person in self.people.items():
            manager = heirs.get(person["manager_id"], person["manager_id"])
            person["manager_id"] = None if manager == person_id else manager
        self._connection.execute(insert(hr.people), [self.people[p] for p in set(heirs.values())])
        self._keys = {key: heirs.get(holder, holder) for key, holder in self._keys.items()}
        self.updated |= set(heirs.values())

    def _save_keys(self, heirs: dict[str, str]) -> None:
        """A key that two people bear finds the one on the latest roster."""
        bearers = sorted(self.identities, key=lambda each: (each.source == "roster", each.run))
        keys = {
            (value.casefold(), kind): each.person_id
            for each in bearers
            for kind, value in each.keys
            if kind != PLACE
        }
        values = {value for value, _ in keys}
        for former, heir in heirs.items():
            if former.casefold() not in values:
                keys[former.casefold(), "former_id"] = heir
        new = {key: holder for key, holder in keys.items() if self._keys.get(key) != holder}
        rows = [
            {"value": value, "kind": kind, "person_id": holder}
            for (value, kind), holder in new.items()
        ]
        self._upsert(hr.person_keys, rows, lambda row: (row["value"], row["kind"]) in self._keys)
        self._keys |= new
        self.updated |= set(new.values())

    def _save_people(self, touched: dict[str, Group]) -> None:
        before = {person_id: dict(person) for person_id, person in self.people.items()}
        for person_id, group in touched.items():
            first = {
                "id": person_id,
                "source": group.members[0].source,
                "is_admin": False,
                "manager_id": None,
            }
            person = self.people.setdefault(person_id, first)
            if any(member.source != DEMO for member in group.members):
                person |= profiles.profile(group)
        said_before = {n: row["facts"].get("manager") for n, row in self._stored.items()}
        self.unmanaged = name_managers(self.people, self.identities, said_before)
        rows = [
            person for person_id, person in self.people.items() if before.get(person_id) != person
        ]
        self._upsert(hr.people, rows, lambda row: row["id"] in before)
        self.added = self.people.keys() - before.keys()
        self.updated = (self.updated | {row["id"] for row in rows}) - self.added

    def _upsert(
        self, table: Table, rows: list[dict[str, Any]], exists: Callable[[dict[str, Any]], bool]
    ) -> None:
        names = table.primary_key.columns.keys()
        if old := [
            row | {f"old_{name}": row[name] for name in names} for row in rows if exists(row)
        ]:
            same = (table.c[name] == bindparam(f"old_{name}") for name in names)
            self._connection.execute(update(table).where(*same), old)
        if new := [row for row in rows if not exists(row)]:
            self._connection.execute(insert(table), new)


def _voided(new: Identity) -> tuple[str, ...]:
    return ("left_on", "former_intern") if "left" in new.facts else ()
