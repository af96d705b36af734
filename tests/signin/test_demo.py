import re
import socket

from staffdesk.cli import demo
from tests.deployment import FROM_THE_PAGE
from tests.running import serving


def test_the_demo_prints_a_link_and_switches_between_three_people(settings, provider):
    real = {"STAFFDESK_DATABASE_URL": f"sqlite:///{settings.folder()}/real.db"}
    environment = {"STAFFDESK_HOME": str(settings.home), **real, **provider.environment()}
    with serving(environment, "demo", "--no-browser") as server, server.client() as page:
        page.headers.update(FROM_THE_PAGE)
        assert page.post("/auth/demo", json={"role": "admin"}).status_code == 401
        assert page.get("/auth/demo?key=guess").status_code == 401
        link = re.search(r"http://\S+/auth/demo\S+", server.log.read_text())[0]
        assert page.get(link).headers["location"] == "/"
        me = page.get("/assistant/me").json()
        assert (me["id"], [each["id"] for each in me["demo"]]) == ("E001", ["E001", "E010", "E100"])
        assert page.ask("hello").text == "All right."
        assert page.post("/auth/demo", json={"role": "manager"}).json()["isManager"]
        assert page.post("/auth/demo", json={"role": "admin"}).json()["isAdmin"]
    assert not (settings.home / "real.db").exists()


def test_a_real_server_has_no_switch_even_on_the_demo_company(company, admin):
    assert admin.post("/auth/demo", json={"role": "employee"}).status_code == 404
    assert admin.get("/auth/demo", params={"key": company.token("E001")}).status_code == 404
    assert admin.get("/assistant/me").json()["demo"] is None


def test_the_demo_takes_another_port_when_its_own_is_busy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        monkeypatch.setattr(demo, "_USUAL_PORT", busy.getsockname()[1])
        with demo._listening(None) as listener:
            assert listener.getsockname() != busy.getsockname()
