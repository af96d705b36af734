"""The demo's sign-in link and its switch between three invented people.

Only `staffdesk demo` adds these routes. No setting does, and they admit nobody who was imported.
"""

import asyncio

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy import Connection, select

from staffdesk.api.requests import BoundedRoute, Service, SignedIn
from staffdesk.api.schemas import Schema, Text
from staffdesk.api.signin import DemoRole, Me, Persona, remember, welcome
from staffdesk.errors import NotFound
from staffdesk.hr import staff
from staffdesk.hr.records import DEMO
from staffdesk.persistence.tables.hr import people

router = APIRouter(prefix="/auth/demo", tags=["sign-in"], route_class=BoundedRoute)

CAST: dict[DemoRole, str] = {"employee": "E001", "manager": "E010", "admin": "E100"}


class Switch(Schema):
    role: DemoRole


def add_to(app: FastAPI, connection: Connection) -> None:
    app.state.personas = _invented(connection)
    app.include_router(router)


@router.get("", status_code=303)
async def follow_link(key: Text, request: Request, assistant: Service) -> RedirectResponse:
    person = await assistant.authenticate(key)
    session = await assistant.database.write(assistant.gate.open_session, person)
    remember(session.token, request, response := RedirectResponse("/", 303), assistant)
    return response


@router.post("")
async def switch(
    given: Switch, _person: SignedIn, request: Request, response: Response, assistant: Service
) -> Me:
    if given.role not in {each.role for each in await assistant.database.read(_invented)}:
        raise NotFound("no_such_route")
    person = await asyncio.to_thread(staff.employee, assistant.desk.source, CAST[given.role])
    session = await assistant.database.write(assistant.gate.open_session, person)
    return await welcome(session, request, response, assistant)


def _invented(connection: Connection) -> list[Persona]:
    rows = connection.execute(select(people.c.id, people.c.name).where(people.c.source == DEMO))
    names = {row.id: row.name for row in rows}
    return [
        Persona(role=role, id=who, name=names[who]) for role, who in CAST.items() if who in names
    ]
