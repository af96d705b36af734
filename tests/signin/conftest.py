"""Two server processes on one database: one with passwords alone, one with every way in."""

import pytest

from tests.deployment import deployed
from tests.identity_provider import identity_provider


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("signin")) as deployment:
        yield deployment


@pytest.fixture(scope="session")
def idp():
    with identity_provider() as provider:
        yield provider


@pytest.fixture(scope="session")
def jwt_settings():
    return {
        "STAFFDESK_JWT_SECRET": "a shared secret of sufficient length",
        "STAFFDESK_JWT_ISSUER": "hr-system",
        "STAFFDESK_JWT_AUDIENCE": "staffdesk",
    }


@pytest.fixture(scope="session")
def plain(company):
    return company.serve()


@pytest.fixture(scope="session")
def federated(company, idp, jwt_settings):
    origins = "https://hr.example.com/, https://m.example.com"
    return company.serve(**idp.environment(), **jwt_settings, STAFFDESK_CORS_ORIGINS=origins)


@pytest.fixture
def admin(company, plain):
    return company.client(plain, "E100")


@pytest.fixture
def page(company, plain):
    return company.client(plain)


@pytest.fixture
def invite(admin):
    def code(employee_id):
        (made,) = admin.post("/admin/invitations", json={"people": [employee_id]}).json()["records"]
        return made["link"].partition("#invite=")[2]

    return code


@pytest.fixture
def member(company, page, invite):
    """An employee who is signed in on `page`, with the password "correct horse"."""
    employee_id = company.newcomer()
    chosen = {"code": invite(employee_id), "password": "correct horse"}
    page.post("/auth/invitation/accept", json=chosen).raise_for_status()
    return employee_id
