import httpx
import pytest

from staffdesk.hr.sql_source import SqlSource
from staffdesk.persistence.tables.hr import person_keys


@pytest.fixture
def browser(company, federated):
    return company.client(federated)


@pytest.fixture
def email_of(company):
    return lambda employee_id: SqlSource(company.database).person(employee_id).email


def approve(browser, **form):
    """The address that the provider sends the browser back to."""
    provider = browser.get("/auth/sso").headers["location"]
    assert "code_challenge_method=S256" in provider
    return httpx.post(provider, data=form, trust_env=False).headers["location"]


def outcome(browser, callback):
    """Who is signed in, or the error that the page is told."""
    landing = browser.get(callback).headers["location"]
    return browser.get("/assistant/me").json().get("id") if landing == "/" else landing


def test_the_provider_vouches_for_an_employee_by_email(company, browser, idp, email_of):
    idp.add_user("ann", email=email_of(who := company.newcomer()).upper())
    assert browser.get("/auth/options").json()["sso"]
    assert outcome(browser, approve(browser, sub="ann")) == who
    company.edit(who, has_left=True)
    assert outcome(browser, approve(browser, sub="ann")) == "/#error=sso_unknown"


def test_a_stranger_or_an_unverified_address_is_refused(company, browser, idp, email_of):
    idp.add_user("stranger", email="stranger@example.org")
    idp.add_user("unverified", email=email_of("E003"), email_verified=False)
    idp.add_user("by-name", email=SqlSource(company.database).person("E003").name)
    for subject in ("stranger", "unverified", "by-name"):
        assert outcome(browser, approve(browser, sub=subject)) == "/#error=sso_unknown"


def test_a_callback_counts_once_and_only_in_the_browser_that_began(
    company, federated, browser, idp, email_of
):
    idp.add_user("bo", email=email_of(who := company.newcomer()))
    callback, other = approve(browser, sub="bo"), company.client(federated)
    assert outcome(other, callback) == "/#error=sso_failed"
    other.get("/auth/sso")
    assert outcome(other, callback) == "/#error=sso_failed"
    other.cookies = httpx.Cookies(browser.cookies)
    assert outcome(browser, callback) == who
    assert outcome(other, callback) == "/#error=sso_failed"
    assert outcome(other, approve(other, action="deny")) == "/#error=sso_failed"


def test_an_email_moved_on_the_roster_moves_nobody_into_another_account(
    company, browser, idp, email_of
):
    admin, victim = company.newcomer(), company.newcomer()
    for who in (admin, victim):
        idp.add_user(who, email=email_of(who))
        assert outcome(browser, approve(browser, sub=who)) == who
    company.edit(victim, email=(address := email_of(admin)))
    company.edit(admin, email="")
    with company.database.writing() as connection:
        moved = person_keys.update().where(person_keys.c.value == address)
        connection.execute(moved.values(person_id=victim))
    assert outcome(browser, approve(browser, sub=admin)) == admin
    idp.add_user("second-account", email=address)
    assert outcome(browser, approve(browser, sub="second-account")) == "/#error=sso_taken"


def test_the_first_single_sign_on_closes_the_other_ways_in(page, member, browser, idp, email_of):
    idp.add_user("cy", email=email_of(member))
    assert outcome(browser, approve(browser, sub="cy")) == member
    assert page.get("/assistant/me").status_code == 401
    assert not browser.get("/assistant/me").json()["hasPassword"]


def test_without_a_provider_there_is_no_such_route(page):
    assert page.get("/auth/sso").status_code == 404
