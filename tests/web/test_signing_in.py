import re
import time

import jwt
import pytest
from playwright.sync_api import Error, expect

from staffdesk.hr.sql_source import SqlSource
from tests.identity_provider import identity_provider
from tests.running import serving
from tests.web.browsing import PHONE, ask, assert_accessible, button, message_box, send

SECRET = "a shared secret of sufficient length"


@pytest.fixture(scope="module")
def idp():
    with identity_provider() as provider:
        yield provider


@pytest.fixture(scope="module")
def federated(company, idp):
    """A company with single sign-on, whose HR system's pages are at the stand-in's address."""
    hr_system = {
        "STAFFDESK_JWT_SECRET": SECRET,
        "STAFFDESK_JWT_ISSUER": "hr-system",
        "STAFFDESK_JWT_AUDIENCE": "staffdesk",
        "STAFFDESK_CORS_ORIGINS": company.provider.url.removesuffix("/v1"),
    }
    with serving(company.environment | idp.environment() | hr_system) as server:
        yield server


def sign_in(page, login, password):
    page.get_by_label("Employee number or email").fill(login)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")


def choose(page, password, again=None):
    page.get_by_label("New password").fill(password)
    page.get_by_label("Repeat it").fill(again or password)
    page.keyboard.press("Enter")


def test_an_invitation_sets_a_password_which_then_signs_in(visit, company, server):
    who = company.newcomer()
    invited = company.client(server, "E100").post("/admin/invitations", json={"people": [who]})
    link = invited.json()["records"][0]["link"]
    page = visit(path=link)
    choose(page, "correct horse", "correct house")
    expect(page.get_by_role("alert")).to_have_text("The two passwords differ.")
    assert "invite" not in page.url
    assert_accessible(page)
    choose(page, "correct horse")

    page.get_by_role("button", name="Settings").click()
    assert page.evaluate("document.cookie") == ""
    button(page, "Change password").click()
    page.get_by_label("Current password").fill("correct horse")
    choose(page, "battery staple")
    expect(page.get_by_text("Password changed")).to_be_visible()
    button(page, "Sign out").click()

    sign_in(page, who, "correct horse")
    expect(page.get_by_role("alert")).to_be_visible()
    assert_accessible(page)
    sign_in(page, who, "battery staple")
    expect(ask(page, "Hello")).to_contain_text("All right.")

    page.context.clear_cookies()
    send(page, "Typed as the session lapsed")
    sign_in(page, who, "battery staple")
    expect(message_box(page)).to_have_value("Typed as the session lapsed")

    page.goto(link)
    expect(button(page, "Go to sign-in")).to_be_visible()


def test_a_leavers_open_page_turns_into_the_sign_in_form(visit, company, provider):
    page = visit(who := company.newcomer())
    ask(page, "Something private")
    company.edit(who, has_left=True)
    send(page, "Still here?")
    expect(button(page, "Sign in")).to_be_visible()
    expect(page.get_by_text("Something private")).to_have_count(0)
    assert len(provider.chats) == 1


def test_single_sign_on_refuses_a_stranger_and_brings_an_employee_back_to_their_place(
    visit, company, idp, federated
):
    def sign_on(subject):
        page.get_by_role("link", name="Continue with single sign-on").click()
        page.locator("input[name=sub]").fill(subject)
        page.keyboard.press("Enter")

    idp.add_user("stranger", email="stranger@example.org")
    idp.add_user("ann", email=SqlSource(company.database).person(company.newcomer()).email)
    page = visit(at=federated)
    sign_on("stranger")
    expect(page.get_by_role("alert")).to_contain_text("matches no current employee")
    page.goto("/#/actions/some-draft")
    sign_on("ann")
    expect(page.get_by_role("heading", level=1)).to_have_text("Review a draft")


def test_the_hr_systems_own_page_chats_with_its_jwt_where_its_origin_is_listed(
    visit, provider, server, federated
):
    now = int(time.time())
    claims = {"sub": "E005", "iss": "hr-system", "aud": "staffdesk", "iat": now, "exp": now + 3600}
    chat = """([address, token]) => fetch(`${address}/assistant/chat`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify({ message: "Hello" }),
    }).then((response) => response.text())"""
    token = jwt.encode(claims, jwt.Key.load(SECRET, "HS256"), "HS256")
    elsewhere = visit(path=provider.url)
    assert "event: meta" in elsewhere.evaluate(chat, [federated.url, token])
    with pytest.raises(Error, match="Failed to fetch"):
        elsewhere.evaluate(chat, [server.url, token])


def test_the_demo_opens_by_its_link_and_alone_has_a_switch_between_roles(visit, provider, tmp_path):
    environment = {"STAFFDESK_HOME": str(tmp_path), **provider.environment()}
    with serving(environment, "demo", "--no-browser") as demo:
        page = visit(path=re.search(r"http://\S+/auth/demo\S+", demo.log.read_text())[0])
        for role, view in (("Manager", "Approvals"), ("HR admin", "HR admin")):
            button(page, role).click()
            expect(button(page, role)).to_have_attribute("aria-pressed", "true")
            expect(page.get_by_role("heading", level=1)).to_have_text(view)
        page.close()

    page = visit("E100", viewport=PHONE)
    button(page, "Menu").click()
    expect(page.get_by_role("link", name="HR admin")).to_be_visible()
    expect(page.locator(".demo")).to_have_count(0)
