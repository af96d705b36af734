"""Every error as `{"error": {"code", "message"}}`."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from staffdesk import errors
from staffdesk.api.requests import language_of_reader
from staffdesk.errors import StaffdeskError
from staffdesk.operations.logs import request_id
from staffdesk.texts.cleaning import clean

_STATUSES = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Invalid: 422,
    errors.RateLimited: 429,
}


async def _known(request: Request, error: StaffdeskError, status: int | None = None) -> Response:
    status = status or next((s for kind, s in _STATUSES.items() if isinstance(error, kind)), 503)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if "seconds" in error.details:
        headers["Retry-After"] = str(error.details["seconds"])
    return JSONResponse(
        {"error": error.as_json(await language_of_reader(request))}, status, headers
    )


async def _not_valid(request: Request, error: RequestValidationError) -> Response:
    """Names each field and its fault, and never echoes what was sent."""
    faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
    return await _known(request, errors.Invalid("bad_request", faults=clean("; ".join(faults))))


async def _of_the_framework(request: Request, error: HTTPException) -> Response:
    if isinstance(error.__cause__, StaffdeskError):  # raised while the body was being read
        return await _known(request, error.__cause__)
    code = "no_such_route" if error.status_code in (404, 405) else "bad_request"
    response = await _known(request, StaffdeskError(code, faults=error.detail), error.status_code)
    response.headers.update(error.headers or {})
    return response


async def _unexpected(request: Request, _error: Exception) -> Response:
    response = await _known(request, StaffdeskError("internal"), 500)
    response.headers["X-Request-Id"] = request_id.get() or ""  # it is sent outside all middleware
    return response


HANDLERS: dict[int | type[Exception], Callable[[Request, Any], Coroutine[Any, Any, Response]]] = {
    StaffdeskError: _known,
    RequestValidationError: _not_valid,
    HTTPException: _of_the_framework,
    Exception: _unexpected,
}
