"""Settling a draft, and a manager's inbox."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic import Field

from staffdesk.api.requests import BoundedRoute, Reading, Service, SignedIn
from staffdesk.api.schemas import Schema, Text, camel
from staffdesk.tools.toolbox import compact_json

router = APIRouter(prefix="/assistant", tags=["leave"], route_class=BoundedRoute)


class Decision(Schema):
    decision: Literal["approve", "reject"]
    comment: Annotated[Text, Field(max_length=2000)] | None = None


@router.get("/actions/{action_id}")
def get_action(action_id: Text, person: SignedIn, assistant: Service) -> Response:
    """A draft as it stands now, with the status of the request that it filed."""
    now = assistant.services.now()
    return _json(assistant.desk.leave.action(person.id, action_id, now))


@router.post("/actions/{action_id}/confirm")
def confirm(action_id: Text, person: SignedIn, assistant: Service, language: Reading) -> Response:
    """File what the draft shows. Repeating it changes nothing."""
    now = assistant.services.now()
    return _json(assistant.desk.leave.confirm(person.id, action_id, now, language))


@router.post("/actions/{action_id}/cancel")
def cancel(action_id: Text, person: SignedIn, assistant: Service) -> Response:
    now = assistant.services.now()
    return _json(assistant.desk.leave.cancel(person.id, action_id, now))


@router.get("/approvals")
def inbox(person: SignedIn, assistant: Service, language: Reading) -> Response:
    """The leave requests that wait for the caller's decision, as `{records: [...]}`."""
    now = assistant.services.now()
    return _json({"records": assistant.desk.leave.inbox(person.id, now, language)})


@router.post("/approvals/{request_id}")
def decide(
    request_id: Text, given: Decision, person: SignedIn, assistant: Service, language: Reading
) -> Response:
    now, decide = assistant.services.now(), assistant.desk.leave.decide
    return _json(decide(person.id, request_id, given.decision, given.comment or "", now, language))


def _json(value: Any) -> Response:
    """Days are decimals, and leave as JSON numbers with the same digits."""
    return Response(compact_json(camel(value)), media_type="application/json")
