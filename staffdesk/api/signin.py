"""Signing in and out on the page. The session is an access token in a cookie."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field

from staffdesk.api.requests import COOKIE, BoundedRoute, Service, SignedIn, Token, from_own_page
from staffdesk.api.schemas import Schema, Text
from staffdesk.assistant import Assistant
from staffdesk.persistence import access_tokens, accounts
from staffdesk.signin import invitations
from staffdesk.signin.gate import Session
from staffdesk.signin.subjects import login_of

router = APIRouter(tags=["sign-in"], route_class=BoundedRoute)

# Or another site could sign a visitor in as someone who then reads what the visitor asks.
_OWN_PAGE = [Depends(from_own_page)]
Typed = Annotated[Text, Field(max_length=256)]
DemoRole = Literal["employee", "manager", "admin"]


class Options(Schema):
    company: str
    sso: bool
    demo: bool


class Persona(Schema):
    role: DemoRole
    id: str
    name: str


class Me(Schema):
    id: str
    name: str
    alias: str
    employee_no: str | None
    department: str
    title: str
    is_admin: bool
    is_manager: bool
    has_password: bool
    company: str
    time_zone: str
    demo: list[Persona] | None = Field(description="Whom `staffdesk demo` can switch to.")


class Credentials(Schema):
    login: Typed = Field(description="An employee number or an email address.")
    password: Typed


class Code(Schema):
    code: Typed


class Invitee(Schema):
    name: str
    login: str


class Acceptance(Code):
    password: Typed


class NewPassword(Schema):
    current: Typed
    password: Typed


class Leaving(Schema):
    everywhere: bool = False


@router.get("/auth/options")
async def sign_in_options(request: Request, assistant: Service) -> Options:
    sso, demo = bool(assistant.settings.oidc_issuer), _personas(request) is not None
    return Options(company=assistant.desk.company.name, sso=sso, demo=demo)


@router.get("/assistant/me")
async def me(request: Request, person: SignedIn, assistant: Service) -> Me:
    account = await assistant.database.read(accounts.get, person.id)
    reports = await asyncio.to_thread(assistant.desk.source.reports, [person.id])
    return Me(
        **vars(person),
        is_manager=any(below.active for below in reports),
        has_password=account.password is not None,
        company=assistant.desk.company.name,
        time_zone=str(assistant.desk.company.zone),
        demo=_personas(request),
    )


@router.post("/auth/password", dependencies=_OWN_PAGE)
async def sign_in(
    given: Credentials, request: Request, response: Response, assistant: Service
) -> Me:
    session = await assistant.passwords.sign_in(given.login, given.password, _client(request))
    return await welcome(session, request, response, assistant)


@router.post("/auth/invitation", dependencies=_OWN_PAGE)
def read_invitation(given: Code, assistant: Service) -> Invitee:
    """Whom a link is for. This does not use it up."""
    person = invitations.invitee(assistant.gate, given.code)
    return Invitee(name=person.label, login=login_of(person))


@router.post("/auth/invitation/accept", dependencies=_OWN_PAGE)
async def accept_invitation(
    given: Acceptance, request: Request, response: Response, assistant: Service
) -> Me:
    session = await assistant.passwords.accept(given.code, given.password)
    return await welcome(session, request, response, assistant)


@router.post("/auth/password/change", status_code=204)
async def change_password(
    given: NewPassword, person: SignedIn, request: Request, response: Response, assistant: Service
) -> None:
    """Ends every other session and token."""
    change = assistant.passwords.change
    session = await change(person, given.current, given.password, _client(request))
    remember(session.token, request, response, assistant)


@router.post("/auth/sign-out", status_code=204)
async def sign_out(
    token: Token,
    person: SignedIn,
    response: Response,
    assistant: Service,
    given: Leaving | None = None,
) -> None:
    """Revokes this token or, with `everywhere`, all of the caller's."""
    if given and given.everywhere:
        await assistant.database.write(assistant.gate.revoke, person.id)
    else:
        await assistant.database.write(access_tokens.revoke, token)
    response.delete_cookie(COOKIE)


async def welcome(
    session: Session, request: Request, response: Response, assistant: Assistant
) -> Me:
    remember(session.token, request, response, assistant)
    return await me(request, session.person, assistant)


def remember(token: str, request: Request, response: Response, assistant: Assistant) -> None:
    seconds = int(assistant.settings.session_days * 86_400)
    secure = is_secure(request, assistant)
    response.set_cookie(COOKIE, token, seconds, httponly=True, secure=secure, samesite="lax")


def public_url(request: Request, assistant: Assistant) -> str:
    return (assistant.settings.public_url or str(request.base_url)).rstrip("/")


def is_secure(request: Request, assistant: Assistant) -> bool:
    return public_url(request, assistant).startswith("https:")


def _client(request: Request) -> str:
    return request.client.host if request.client else ""


def _personas(request: Request) -> list[Persona] | None:
    return getattr(request.app.state, "personas", None)
