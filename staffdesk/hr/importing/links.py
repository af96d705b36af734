"""Records that no file ties to one person, and linking them by hand."""

from dataclasses import dataclass

from staffdesk.errors import Conflict, NotFound
from staffdesk.hr.importing import linking, profiles
from staffdesk.hr.importing.directory import Directory
from staffdesk.hr.importing.linking import Group, comparable


@dataclass(frozen=True)
class Candidate:
    id: str
    name: str
    department: str
    sources: tuple[str, ...]
    """The layouts of the files that know them."""

    def __str__(self) -> str:
        about = ", ".join(filter(None, (self.name, self.department)))
        return f"{self.id} ({about})" if about else self.id


@dataclass(frozen=True)
class Unlinked:
    person: Candidate
    candidates: tuple[Candidate, ...]
    """Empty for a time clock's number that fits nobody."""


def unlinked(directory: Directory) -> list[Unlinked]:
    return [
        Unlinked(describe(group), tuple(map(describe, others)))
        for group, others in linking.in_doubt(list(directory.groups().values()))
    ]


def describe(group: Group) -> Candidate:
    stated = profiles.facts(group)
    sources = tuple(sorted({member.source for member in group.members}))
    return Candidate(
        group.members[0].person_id, stated.get("name", ""), stated.get("department", ""), sources
    )


def pin(directory: Directory, record: str, person: str) -> linking.Identity:
    """Marks `record` as being `person`, or as nobody else when the two are the same word.

    `record` is a person's id or key, or `kind:value` for only what came under that key, such as
    `clock:12`. Returns an identity of the person that it then belongs to.
    """
    groups = directory.groups()
    kind, _, value = record.partition(":")
    part = [
        identity
        for identity in directory.identities
        if value and identity.keys[0][0] == kind
        if comparable(kind, identity.keys[0][1]) == comparable(kind, value)
    ]
    moved = Group(part) if part else _find(groups, record)
    target = moved if record == person else _find(groups, person)
    listed = all(each.standing[0] for each in (moved, target))
    numbered_apart = moved.clashes(target, ["employee_no"]) and (
        listed or not moved.names & target.names
    )
    if numbered_apart or moved.clashes(target, ["id_card"]):
        raise Conflict("import_two_people", one=describe(moved), other=describe(target))
    anchor = min(target.members, key=lambda each: (each.source != "roster", each.id))
    for identity in moved.members:
        if identity is not anchor or record == person:
            identity.pinned_to = anchor.id
    stay = {i for m in moved.members for i in groups[m.person_id].members} - {
        *moved.members,
        *target.members,
    }
    if stay and any(
        anchor in g.members and stay & set(g.members) for g in linking.group(directory.identities)
    ):
        raise Conflict(
            "import_tied_by_file",
            record=record,
            person=describe(groups[min(stay, key=id).person_id]),
        )
    return anchor


def _find(groups: dict[str, Group], words: str) -> Group:
    if words in groups:
        return groups[words]
    found = [
        group
        for group in groups.values()
        if any(
            comparable(kind, words) in values
            for kind, values in group.keys.items()
            if kind != "clock"
        )
    ] or [group for group in groups.values() if words.casefold() in group.names]
    if len(found) > 1:
        raise Conflict(
            "import_which_person",
            words=words,
            people="; ".join(str(describe(g)) for g in found[:10]),
        )
    if not found:
        raise NotFound("import_no_person", words=words)
    return found[0]
