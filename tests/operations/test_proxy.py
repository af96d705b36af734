"""The nginx block of the deployment page, in real nginx."""

import re
import shutil
import socket
import ssl
import subprocess
from threading import Event

import pytest

from tests.deployment import refusal
from tests.running import ROOT, Client, Server, events_of, eventually
from tests.standin import says

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
CERTIFICATE = (
    "openssl req -x509 -newkey rsa:2048 -nodes -keyout desk.key -out desk.pem -subj /CN=desk"
    " -addext subjectAltName=IP:127.0.0.1"
)

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed.")


@pytest.fixture(scope="module")
def proxied(company, server, tmp_path_factory):
    """An HR admin's client, by way of nginx."""
    folder = tmp_path_factory.mktemp("nginx")
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    page = (ROOT / "docs/deployment.md").read_text("utf-8")
    block = re.search(r"```nginx\n(.*?)```", page, re.DOTALL)[1]
    block = block.replace("listen 443", f"listen {address}").replace("/etc/ssl", str(folder))
    block = block.replace("http://127.0.0.1:8000", server.url)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (file := folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f" http {{ access_log off; {scratch} {block} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", file]) as nginx:
        try:
            eventually(Server(nginx, f"https://{address}", file).listening)
            with Client(
                base_url=f"https://{address}",
                headers={"Authorization": f"Bearer {company.token('E100')}"},
                verify=ssl.create_default_context(cafile=folder / "desk.pem"),
                timeout=60,
                trust_env=False,
            ) as client:
                yield client
        finally:
            nginx.terminate()


def test_a_token_arrives_before_the_next_is_written(proxied, server, provider):
    provider.script = [says("First", go_on := Event(), " second")]
    with proxied.asking("hello") as response:
        events = events_of(response)
        assert next(events) == ("token", "First")
        go_on.set()
        assert [name for name, _ in events] == ["token", "meta"]
    assert len(by_nginx := response.headers["X-Request-Id"]) == 32
    assert eventually(lambda: server.logged(by_nginx))[0]["route"] == "chat"


def test_links_keep_the_public_address(company, proxied):
    made = proxied.post("/admin/invitations", json={"people": [company.newcomer()]}).json()
    assert made["records"][0]["link"].startswith(f"{proxied.base_url}/#invite=")


def test_a_large_body_meets_the_products_limits_and_not_the_proxys(proxied):
    unreadable = proxied.post("/admin/imports?name=file.csv", content=bytes(3_000_000))
    assert refusal(unreadable)[0] == 422
    assert proxied.refused("x" * 3_000_000) == (413, "body_too_large")
