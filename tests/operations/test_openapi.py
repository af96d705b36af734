"""Requests generated from the product's own OpenAPI document, valid and not, find no 500."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.strategies import one_of
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

_DELETING = "DELETE /assistant/conversations/{conversation_id}"


def test_no_request_is_answered_with_a_server_error(company, server, provider):
    admin = company.client(server, "E100")
    schema = schemathesis.openapi.from_dict(admin.get("/openapi.json").json())
    real = {"conversation_id": admin.ask("hello").id, "person_id": "E062", "kind": "roster"}
    statuses = []

    def send(case):
        if isinstance(case.query, dict):
            case.query.pop("replaceDemo", None)  # it would remove the admin, and everyone else
        # A new token each time, since one of the routes signs out.
        token = company.token("E100")
        headers = {"Authorization": f"Bearer {token}", "X-Requested-With": "staffdesk"}
        response = case.call_and_validate(
            server.url, headers=headers, checks=[not_a_server_error], timeout=120
        )
        statuses.append(response.status_code)

    def explore(operation):
        @settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(one_of(*map(operation.as_strategy, GenerationMode)))
        def attempt(case):
            send(case)
            known = {name: real[name] for name in real.keys() & (case.path_parameters or {})}
            if known and operation.label != _DELETING:
                case.path_parameters.update(known)  # a made-up id stops at the 404
                send(case)

        attempt()

    for result in schema.get_all_operations():
        explore(result.ok())
    assert {200, 404, 422} <= set(statuses)
    assert company.client(server, "E100").get("/admin/people").is_success
