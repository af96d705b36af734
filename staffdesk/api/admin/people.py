"""The roster: roles, managers and invitations."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field

from staffdesk.api.requests import Admin, BoundedRoute, Reading, Service
from staffdesk.api.schemas import Page, Records, Schema, Text
from staffdesk.api.signin import public_url
from staffdesk.assistant import Assistant
from staffdesk.errors import Conflict, NotFound
from staffdesk.hr import roles
from staffdesk.hr.records import Person
from staffdesk.signin import invitations
from staffdesk.signin.invitations import Standing

router = APIRouter(route_class=BoundedRoute)


class Named(Schema):
    id: str
    name: str


class Listed(Named):
    alias: str
    employee_no: str | None
    department: str
    title: str
    email: str
    manager_id: str | None
    manager_name: str | None
    is_admin: bool
    is_manager: bool
    active: bool
    access: Standing


class Roster(Page[Listed]):
    total: int


class Appointment(Schema):
    is_admin: bool | None = None
    manager_id: Text | None = Field(None, description="null removes it; absent leaves it.")


class Invitees(Schema):
    people: list[Text] | None = Field(None, description="Absent: all who have no way in yet.")


class Invitation(Named):
    department: str
    email: str
    link: str
    expires_at: datetime


class Invited(Records[Invitation]):
    skipped: list[Named] = Field(description="Leavers, and those who have been in already.")
    csv: str


@router.get("/people")
def list_people(
    assistant: Service,
    q: Annotated[Text, Query(max_length=200)] = "",
    size: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Annotated[int, Query(ge=0, le=2**31)] = 0,
    leavers: bool = False,
) -> Roster:
    shown, total = roles.own_roster(assistant.desk).roster(q, leavers, cursor, size)
    more = cursor + size < total
    return Roster(
        records=_listed(assistant, shown),
        total=total,
        has_more=more,
        next_cursor=cursor + size if more else None,
    )


@router.patch("/people/{person_id:path}")
def appoint(person_id: Text, given: Appointment, admin: Admin, assistant: Service) -> Listed:
    desk = assistant.desk
    person = _one(assistant, person_id)
    if given.is_admin is False and person.id == admin.id:
        raise Conflict("own_admin_role")
    if "manager_id" in given.model_fields_set:
        roles.name_manager(desk, [person.id], given.manager_id)
    if given.is_admin is not None:
        roles.name_admin(desk, person.id, given.is_admin)
    return _listed(assistant, [_one(assistant, person.id)])[0]


@router.post("/invitations")
def invite(
    given: Invitees, request: Request, admin: Admin, assistant: Service, language: Reading
) -> Invited:
    """Links are shown this once. Someone who has ever been in cannot be invited from here."""
    if given.people is None:
        people = invitations.newcomers(assistant.gate, roles.list_people(assistant.desk))
    else:
        people = [_one(assistant, person_id) for person_id in dict.fromkeys(given.people)]
    made = invitations.invite(assistant.gate, people, public_url(request, assistant), admin)
    invited = {each.person.id for each in made}
    return Invited(
        records=[Invitation(**vars(each.person), **vars(each)) for each in made],
        skipped=[Named.model_validate(person) for person in people if person.id not in invited],
        csv=invitations.as_csv(made, language),
    )


def _one(assistant: Assistant, person_id: str) -> Person:
    if person := assistant.desk.source.person(person_id):
        return person
    raise NotFound("unknown_employee", employee=person_id[:100])


def _listed(assistant: Assistant, shown: Sequence[Person]) -> list[Listed]:
    roster, ids = roles.own_roster(assistant.desk), [person.id for person in shown]
    above = roster.with_ids({person.manager_id for person in shown if person.manager_id})
    names = {person.id: person.label for person in above}
    managers, standing = roster.managers_among(ids), invitations.standing(assistant.gate, ids)
    return [
        Listed(
            **vars(person),
            manager_name=names.get(person.manager_id or ""),
            is_manager=person.id in managers,
            access=standing[person.id],
        )
        for person in shown
    ]
