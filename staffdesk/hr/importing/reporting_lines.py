"""Finds the manager that a roster names by number, email address or name."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from staffdesk.hr.importing.linking import Identity, comparable

People = dict[str, dict[str, Any]]


def name_managers(
    people: People, identities: list[Identity], said_before: Mapping[int, str | None]
) -> dict[str, str]:
    """Sets each `manager_id`, and returns the names that fit nobody, or several, by person.

    One appointed by hand stays until the roster names someone new.
    """
    bearers: dict[str, set[str]] = defaultdict(set)
    latest: dict[str, Identity] = {}
    for identity in sorted(identities, key=lambda each: each.run):
        keys = (
            comparable(kind, key) for kind, key in identity.keys if kind in ("employee_no", "email")
        )
        for mark in (identity.name.casefold(), *keys):
            bearers[mark].add(identity.person_id)
        if "manager" in identity.facts:
            latest[identity.person_id] = identity
    named = {
        person_id: identity.facts["manager"]
        for person_id, identity in latest.items()
        if not people[person_id]["manager_id"]
        or identity.facts["manager"] != said_before.get(identity.id)
    }
    for person_id in named:
        people[person_id]["manager_id"] = None  # an earlier manager must not go on seeing records
    unknown = {}
    for person_id, words in named.items():
        name, _, number = words.casefold().rstrip(")").partition("(")  # 唐映川(0001)
        found = bearers.get((number or name).lstrip("0") or words) or bearers.get(
            name.strip(), set()
        )
        if len(found) == 1 and not _is_under(people, min(found), person_id):
            people[person_id]["manager_id"] = min(found)
        elif found != {person_id}:
            unknown[person_id] = words
    return unknown


def _is_under(people: People, person_id: str, other: str) -> bool:
    seen = set()
    while person_id in people and person_id not in seen:
        seen.add(person_id)
        person_id = people[person_id]["manager_id"]
    return other in seen
