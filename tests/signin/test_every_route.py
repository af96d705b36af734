"""Walks the application's own routes, so that a new one is covered the moment it is added."""

import re
from contextlib import closing
from datetime import date, timedelta
from http.client import HTTPConnection

import pytest
from fastapi.routing import iter_route_contexts

from staffdesk.persistence import contexts
from staffdesk.server import create_app
from tests.deployment import refusal
from tests.standin import calls

OPEN_TO_ALL = {
    *("GET /", "GET /docs", "GET /openapi.json", "GET /health", "GET /auth/options"),
    *("POST /auth/password", "POST /auth/invitation", "POST /auth/invitation/accept"),
    *("GET /auth/sso", "GET /auth/sso/callback"),
}
OWNER, COLLEAGUE, MANAGER, ADMIN = "E007", "E008", "E010", "E100"
PRIVATE = "zanzibar"
DECIDING = "POST /assistant/approvals/{request_id}"
NOBODYS = {"name": "staffdesk", "kind": "roster", "person_id": OWNER}
BODY = {
    "title": "mine",
    "people": [],
    "decision": "reject",
    "message": f"Was it {PRIVATE.upper()}?",
    "messages": [{"role": "user", "content": "hello"}],
}


@pytest.fixture(scope="module")
def routes():
    found = list(iter_route_contexts(create_app().routes))
    (mounted,) = (route.path for route in found if not route.methods)
    assert mounted.startswith("/static/")
    return [f"{m} {r.path_format}" for r in found for m in sorted(r.methods or ()) if m != "HEAD"]


@pytest.fixture(scope="module")
def owned(company, plain):
    """The ids of one employee's things, by the name that each has in a path."""
    owner = company.client(plain, OWNER)
    start, end = (str(date.today() + timedelta(days)) for days in (30, 41))
    wish = {"leave_type": "事假", "start": start, "end": end}
    company.provider.script = [calls("request_leave", wish)]
    turn = owner.ask(f"I am off to {PRIVATE}.")
    action = turn.all("action")[0]["id"]
    fact = contexts.Fact(0, turn.meta["userMessageId"], 1, "decision", PRIVATE, 3)
    with company.database.writing() as connection:
        contexts.add_facts(connection, turn.id, [fact], ())
    return {
        "conversation_id": turn.id,
        "fact_id": owner.memory(turn.id)["facts"][0]["id"],
        "action_id": action,
        "request_id": owner.post(f"/assistant/actions/{action}/confirm").json()["requestId"],
    }


def visit(client, route, ids):
    method, path = route.split()
    body = {"json": BODY | {"conversationId": ids["conversation_id"]}} if method != "GET" else {}
    return client.request(method, path.format(**NOBODYS, **ids), **body)


def names_a_thing(route):
    return bool({*re.findall(r"{(\w+)}", route)} - NOBODYS.keys())


def test_nobody_is_refused_everywhere_but_at_the_door(company, plain, routes, owned):
    strangers = [company.client(plain), company.client(plain, "E029"), company.client(plain)]
    strangers[2].cookies["staffdesk_session"] = company.token(OWNER, timedelta(0))
    for stranger in strangers:  # no credential, a leaver's, and one that has expired
        let_in = {route for route in routes if visit(stranger, route, owned).status_code != 401}
        assert let_in == OPEN_TO_ALL


@pytest.mark.parametrize("who", [COLLEAGUE, MANAGER, ADMIN])
def test_no_route_gives_anyone_what_is_anothers(company, plain, routes, owned, who):
    company.provider.reset()
    for route in routes:
        if (who, route) == (MANAGER, DECIDING):
            continue
        # A new token each time, since one of the routes signs out.
        response = visit(company.client(plain, who), route, owned)
        assert response.status_code < 500, route
        assert PRIVATE not in response.text, route
        if " /admin/" in route:
            assert who == ADMIN or refusal(response) == (403, "admin_only"), route
        elif names_a_thing(route):
            assert response.status_code in (403, 404), route
    assert company.provider.chats
    assert PRIVATE not in str(company.provider.chats)
    assert len(company.client(plain, OWNER).messages(owned["conversation_id"])) == 2


def test_no_route_reads_a_body_without_a_limit(company, plain, owned):
    admin = company.client(plain, ADMIN)
    for path, methods in admin.get("/openapi.json").json()["paths"].items():
        for method in (method for method, about in methods.items() if "requestBody" in about):
            route, huge = f"{method.upper()} {path}", {"Content-Length": str(2**30)}
            connection = HTTPConnection(plain.url.removeprefix("http://"), timeout=60)
            with closing(connection):
                address = path.format(**NOBODYS, **owned)
                connection.request(method.upper(), address, headers={**admin.headers, **huge})
                assert connection.getresponse().status == 413, route


def test_the_same_requests_succeed_for_those_entitled(company, plain, routes, owned):
    """Without this, the refusals above might only mean that the ids were wrong."""
    assert visit(company.client(plain, MANAGER), DECIDING, owned).is_success
    theirs = [route for route in routes if names_a_thing(route) and route != DECIDING]
    for route in sorted(theirs, key=lambda route: ("DELETE" in route, -len(route))):
        status = visit(company.client(plain, OWNER), route, owned).status_code
        assert status < 300 or status == 409, route
