import csv
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select

from staffdesk.clock import system_clock
from staffdesk.errors import NotFound, RateLimited
from staffdesk.hr.sql_source import SqlSource
from staffdesk.persistence import attempts
from staffdesk.persistence.tables import signin
from staffdesk.signin import invitations
from staffdesk.signin.gate import Gate
from tests.deployment import refusal

PASSWORD = "correct horse"


def accept(client, code, password=PASSWORD):
    return client.post("/auth/invitation/accept", json={"code": code, "password": password})


def sign_in(client, login, password=PASSWORD):
    return client.post("/auth/password", json={"login": login, "password": password})


def is_in(client):
    return client.get("/assistant/me").is_success


def test_an_invitation_sets_a_password_once(company, page, invite):
    code = invite(who := company.newcomer())
    assert page.post("/auth/invitation", json={"code": code}).json()["login"] == who
    for weak in ("short", "12345678901", "abababababab"):
        assert refusal(accept(page, code, weak)) == (422, "weak_password")
    accepted = accept(page, code)
    assert {"httponly", "samesite=lax"} <= set(accepted.headers["set-cookie"].lower().split("; "))
    assert page.get("/assistant/me").json() == accepted.json()
    assert (accepted.json()["id"], accepted.json()["hasPassword"]) == (who, True)
    assert refusal(accept(page, code, "another password")) == (404, "bad_invitation")
    with company.database.reading() as connection:
        assert all(
            stored.startswith("$argon2id$")
            for stored in filter(None, connection.scalars(select(signin.accounts.c.password)))
        )


def test_of_many_who_use_one_link_at_once_one_gets_in(company, plain, invite):
    code, clients = invite(company.newcomer()), [company.client(plain) for _ in range(3)]
    with ThreadPoolExecutor() as pool:
        statuses = sorted(pool.map(lambda client: accept(client, code).status_code, clients))
    assert statuses == [200, 404, 404]


def test_a_link_ends_when_it_is_replaced_or_two_weeks_old(company, page, invite):
    first, second = invite(who := company.newcomer()), invite(who)
    assert refusal(accept(page, first)) == (404, "bad_invitation")

    def after(days):
        when = system_clock() + timedelta(days)
        return Gate(company.settings, company.database, SqlSource(company.database), lambda: when)

    assert invitations.invitee(after(13), second).id == who
    with pytest.raises(NotFound):
        invitations.invitee(after(15), second)


def test_an_admin_cannot_invite_someone_who_has_been_in(company, admin, member):
    company.token(signed_out := company.newcomer(), timedelta(0))
    asked = [member, signed_out, "E029"]  # the last has left
    made = admin.post("/admin/invitations", json={"people": asked}).json()
    assert (made["records"], [each["id"] for each in made["skipped"]]) == ([], asked)


def test_a_link_that_an_admin_kept_dies_when_its_employee_gets_in(company, page, invite):
    kept = invite(who := company.newcomer())
    company.token(who)
    assert refusal(accept(page, kept)) == (404, "bad_invitation")


def test_an_admin_invites_nobody_where_staff_have_another_way_in(company, federated, invite):
    earlier, admin = invite(company.newcomer()), company.client(federated, "E100")
    assert refusal(admin.post("/admin/invitations", json={})) == (409, "invitations_off")
    assert refusal(accept(company.client(federated), earlier)) == (404, "bad_invitation")


def test_the_operator_resets_a_password_which_ends_the_old_one(company, plain, page, member):
    assert "--reset" in company.run("invite", member, check=False).stderr
    (row,) = csv.DictReader(company.run("invite", member, "--reset").stdout[1:].splitlines())
    assert row["Sign in as"] == member
    other = company.client(plain)
    assert accept(other, row["Link"].partition("#invite=")[2], "a new password").is_success
    assert not is_in(page)
    assert refusal(sign_in(page, member)) == (401, "wrong_password")


def test_a_login_is_a_number_or_an_email_however_it_is_typed(company, plain, member):
    person, other = SqlSource(company.database).person(member), company.client(plain)
    for login in (f" {member.lower()} ", person.email.upper()):
        assert sign_in(other, login, "ｃorrect horse").json()["id"] == member
    wrong, unknown = sign_in(other, member, "wrong"), sign_in(other, "nobody")
    assert refusal(wrong) == (401, "wrong_password")
    assert wrong.json() == unknown.json()


def test_ten_wrong_passwords_stop_a_login_in_every_process(company, plain, federated, member):
    clients = [company.client(server) for server in (plain, federated) * 7]
    with ThreadPoolExecutor(len(clients)) as pool:
        tries = pool.map(lambda client: sign_in(client, member, "wrong").status_code, clients)
    assert sorted(tries) == [401] * 10 + [429] * 4
    locked = sign_in(clients[0], SqlSource(company.database).person(member).email)
    assert refusal(locked) == (429, "too_many_attempts")
    assert 0 < int(locked.headers["Retry-After"]) <= 900


def test_the_count_of_tries_starts_again_after_its_period(database):
    counter, now = attempts.Counter("someone", 1, timedelta(minutes=15)), system_clock()
    with database.writing() as connection:
        attempts.count(connection, counter, now)
        with pytest.raises(RateLimited):
            attempts.count(connection, counter, now + timedelta(minutes=14))
        attempts.count(connection, counter, now + timedelta(minutes=15))


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(
    company, plain, page, member
):
    elsewhere, change = company.client(plain, member), {"password": "a new password"}
    wrong = page.post("/auth/password/change", json={"current": "wrong", **change})
    assert refusal(wrong) == (403, "wrong_current_password")
    page.post("/auth/password/change", json={"current": PASSWORD, **change}).raise_for_status()
    assert (is_in(page), is_in(elsewhere)) == (True, False)
    assert sign_in(page, member, "a new password").is_success


def test_the_cookie_alone_changes_nothing(page, member):
    for foreign in ("", "com.tencent.mm"):
        headers = {"X-Requested-With": foreign}
        for path in ("/assistant/chat", "/auth/sign-out", "/auth/password"):
            assert refusal(page.post(path, json={}, headers=headers)) == (403, "cross_site")
    assert page.ask("hello").text == "All right."


def test_signing_out_revokes_the_token_in_every_process(company, federated, page, member):
    copy, other = (
        federated.client(page.cookies["staffdesk_session"]),
        company.client(federated, member),
    )
    with copy:
        assert is_in(copy)
        page.post("/auth/sign-out").raise_for_status()
        assert (is_in(copy), is_in(other), len(page.cookies)) == (False, True, 0)
    sign_in(page, member)
    page.post("/auth/sign-out", json={"everywhere": True}).raise_for_status()
    assert not is_in(other)


def test_the_operator_revokes_tokens_and_may_drop_the_password(company, page, member):
    company.run("revoke", member)
    assert not is_in(page)
    assert sign_in(page, member).is_success
    company.run("revoke", member, "--forget")
    assert not sign_in(page, member).is_success


def test_a_leaver_is_out_at_once(company, page, member, invite):
    code = invite(invited := company.newcomer())
    for leaver in (member, invited):
        company.edit(leaver, has_left=True)
    assert refusal(page.get("/assistant/me")) == (401, "not_an_employee")
    assert refusal(sign_in(page, member)) == (401, "wrong_password")
    assert refusal(accept(page, code)) == (404, "bad_invitation")


def test_the_cookie_is_secure_behind_https(page, member):
    page.headers["X-Forwarded-Proto"] = "https"
    assert "; Secure" in sign_in(page, member).headers["set-cookie"]
