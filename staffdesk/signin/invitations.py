"""One-time links that let an employee choose a password.

Whoever holds a link becomes that employee. So an HR admin can only invite people who have never
been in, and such a link dies when they get in by any other way. Resets are the operator's.
"""

import csv
import logging
import secrets
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import StringIO
from typing import Literal

from sqlalchemy import Connection, select

from staffdesk.errors import Conflict, NotFound
from staffdesk.hr.records import Person
from staffdesk.persistence import accounts
from staffdesk.persistence.access_tokens import digest
from staffdesk.persistence.references import in_portions
from staffdesk.persistence.tables.signin import invitations
from staffdesk.settings import Settings
from staffdesk.signin.gate import Gate
from staffdesk.signin.subjects import login_of
from staffdesk.texts import Language, say

logger = logging.getLogger(__name__)

Standing = Literal["none", "invited", "joined"]
VALID_FOR = timedelta(days=14)


@dataclass(frozen=True)
class Invitation:
    person: Person
    link: str
    expires_at: datetime


def standing(gate: Gate, employee_ids: Collection[str]) -> dict[str, Standing]:
    waiting = select(invitations.c.employee_id).where(invitations.c.expires_at > gate.clock())
    with gate.database.reading() as connection:
        joined, invited = accounts.joined(connection, employee_ids), {*connection.scalars(waiting)}
    return {
        each: "joined" if each in joined else "invited" if each in invited else "none"
        for each in employee_ids
    }


def newcomers(gate: Gate, people: Sequence[Person]) -> list[Person]:
    """Present staff who have neither been in nor hold an invitation."""
    stands = standing(gate, [person.id for person in people])
    return [person for person in people if person.active and stands[person.id] == "none"]


def admins_may_invite(settings: Settings) -> bool:
    """Where staff come in another way, nobody would miss an invitation that an admin had used."""
    return not (settings.oidc_issuer or settings.jwt_issuer)


def invite(
    gate: Gate, people: Sequence[Person], address: str, admin: Person | None = None
) -> list[Invitation]:
    """Voids their earlier links. Leavers are left out; for an `admin`, so are all who joined."""
    if admin and not admins_may_invite(gate.settings):
        raise Conflict("invitations_off")
    wanted = {person.id: person for person in people if person.active}
    expires_at = gate.clock() + VALID_FOR
    with gate.database.writing() as connection:
        barred = accounts.joined(connection, wanted) if admin else ()
        codes = {each: secrets.token_urlsafe(24) for each in wanted if each not in barred}
        for ids in in_portions(codes):
            connection.execute(invitations.delete().where(invitations.c.employee_id.in_(ids)))
            shared = {"actor_id": admin and admin.id, "expires_at": expires_at}
            rows = [{"digest": digest(codes[each]), "employee_id": each, **shared} for each in ids]
            connection.execute(invitations.insert(), rows)
    return [
        Invitation(wanted[each], f"{address.rstrip('/')}/#invite={code}", expires_at)
        for each, code in codes.items()
    ]


def invitee(gate: Gate, code: str) -> Person:
    with gate.database.reading() as connection:
        employee_id, _ = _valid(gate, connection, code)
    person = gate.directory.person(employee_id)
    if person is None or not person.active:
        raise NotFound("bad_invitation")
    return person


def use_up(gate: Gate, connection: Connection, code: str) -> None:
    employee_id, actor_id = _valid(gate, connection, code)
    maker = actor_id or "the operator"
    logger.info("The invitation for %s, made by %s, was used", employee_id, maker)
    gate.revoke(connection, employee_id)


def as_csv(made: Sequence[Invitation], language: Language) -> str:
    """For a mail merge. It starts with the mark by which Excel knows UTF-8."""
    writer = csv.writer(text := StringIO())
    writer.writerow(say(language, "invitations.columns").split("|"))
    for each in made:
        who = each.person
        cells = (login_of(who), who.name, who.department, who.email, each.link)
        writer.writerow("'" * cell.lstrip().startswith(tuple("=+-@")) + cell for cell in cells)
    return "\ufeff" + text.getvalue()


def _valid(gate: Gate, connection: Connection, code: str) -> tuple[str, str | None]:
    this = invitations.select().where(
        invitations.c.digest == digest(code), invitations.c.expires_at > gate.clock()
    )
    row = connection.execute(this.with_for_update()).first()
    if row is None:
        raise NotFound("bad_invitation")
    if row.actor_id and (
        accounts.joined(connection, [row.employee_id]) or not admins_may_invite(gate.settings)
    ):
        raise NotFound("bad_invitation")
    return row.employee_id, row.actor_id
