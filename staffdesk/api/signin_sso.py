"""The two redirects of OpenID Connect. A failure goes back to the page as `/#error=<code>`."""

from fastapi import APIRouter, Depends, Request
from fastapi.responses import RedirectResponse

from staffdesk.api.requests import Service
from staffdesk.api.signin import is_secure, public_url, remember
from staffdesk.errors import NotFound, Unauthenticated

_TICKET = "staffdesk_sso"
_TICKET_SECONDS = 900


async def _configured(assistant: Service) -> None:
    if not assistant.settings.oidc_issuer:
        raise NotFound("no_such_route")


router = APIRouter(prefix="/auth/sso", tags=["sign-in"], dependencies=[Depends(_configured)])


@router.get("", status_code=303)
async def begin_single_sign_on(request: Request, assistant: Service) -> RedirectResponse:
    try:
        provider, ticket = await assistant.sso.begin(_callback(request, assistant))
    except Unauthenticated as error:
        return _failed(error)
    response, secure = RedirectResponse(provider, 303), is_secure(request, assistant)
    response.set_cookie(_TICKET, ticket, _TICKET_SECONDS, httponly=True, secure=secure)
    return response


@router.get("/callback", status_code=303)
async def finish_single_sign_on(
    request: Request, assistant: Service, state: str = "", code: str = ""
) -> RedirectResponse:
    ticket = request.cookies.get(_TICKET, "")
    try:
        session = await assistant.sso.finish(_callback(request, assistant), ticket, state, code)
    except Unauthenticated as error:
        return _failed(error)
    response = RedirectResponse("/", 303)
    response.delete_cookie(_TICKET)
    remember(session.token, request, response, assistant)
    return response


def _callback(request: Request, assistant: Service) -> str:
    return f"{public_url(request, assistant)}{router.prefix}/callback"


def _failed(error: Unauthenticated) -> RedirectResponse:
    code = "sso_unknown" if error.code == "not_an_employee" else error.code
    return RedirectResponse(f"/#error={code}", 303)
