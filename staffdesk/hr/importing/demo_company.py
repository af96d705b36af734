"""Keeps a company's own records apart from the invented ones of `staffdesk init --demo`."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, insert, select, update

from staffdesk.errors import Conflict
from staffdesk.hr.importing import documents
from staffdesk.hr.importing.linking import Identity
from staffdesk.hr.records import DEMO
from staffdesk.persistence.references import forget
from staffdesk.persistence.tables import chat, hr


def invented(connection: Connection) -> dict[str, str]:
    """Each invented person's id and name."""
    rows = connection.execute(select(hr.people).where(hr.people.c.source == DEMO))
    return {row.id: row.name for row in rows}


def refuse_shared_numbers(people: dict[str, str], identities: Iterable[Identity]) -> None:
    for identity in identities:
        number = dict(identity.keys).get("employee_no", "").upper()
        if identity.name and people.get(number, identity.name) != identity.name:
            raise Conflict("import_demo_number", number=number)


def remove(connection: Connection) -> None:
    """With their tokens and conversations."""
    ids = list(invented(connection))
    requests = select(hr.leave_requests.c.id).where(hr.leave_requests.c.person_id.in_(ids))
    connection.execute(delete(hr.leave_events).where(hr.leave_events.c.request_id.in_(requests)))
    owners = connection.execute(select(chat.owners).where(chat.owners.c.employee_id.in_(ids))).all()
    forget(connection, ids)
    for owner in owners:  # or a running server would recall their messages for a real E001
        connection.execute(insert(chat.owners), owner._asdict() | {"erasures": owner.erasures + 1})
    connection.execute(delete(hr.people).where(hr.people.c.id.in_(ids)))
    connection.execute(
        update(hr.people).where(hr.people.c.manager_id.in_(ids)).values(manager_id=None)
    )
    handbooks = select(hr.policy_documents.c.name).where(hr.policy_documents.c.source == DEMO)
    for name in connection.scalars(handbooks).all():
        documents.remove(connection, name)
