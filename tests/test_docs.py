"""The manual is current, its Python runs, and its links lead somewhere."""

import re
import runpy
import socket
from pathlib import Path
from urllib.parse import unquote

import pytest

from docs import generate
from staffdesk.server import create_app
from staffdesk.settings import Settings
from tests.running import serving, staffdesk
from tests.standin import stand_in

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "README.zh.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
TEXTS = {page: page.read_text("utf-8") for page in PAGES}
BLOCKS = {
    f"{page.name}:{len(text[: block.start(2)].splitlines())}": block[2]
    for page, text in TEXTS.items()
    for block in FENCED.finditer(text)
    if block[1] == "python"
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def test_the_generated_pages_are_current():
    for page, text in generate.pages().items():
        assert TEXTS[page] == text, "Run `python docs/generate.py`."


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    """What the pages ask of a reader: the demo company, a model, a server and a token."""
    with stand_in() as provider:
        home = {"STAFFDESK_HOME": str(tmp_path_factory.mktemp("docs")), **provider.environment()}
        staffdesk(home, "init", "--demo")
        token = staffdesk(home, "token", "E001").stdout.strip()
        with serving(home) as server:
            yield {**home, "DESK_URL": server.url, "DESK_TOKEN": token, "no_proxy": "*"}


@pytest.fixture
def no_network(monkeypatch):
    """The product reports a failed connection as an event, so attempts are checked at the end."""
    refused, connect, resolve = [], socket.socket.connect, socket.getaddrinfo

    def checked(host):
        if host not in ("127.0.0.1", "::1", "localhost"):
            refused.append(host)
            raise OSError("Examples have no network.")
        return host

    def connect_here(self, address):
        return connect(self, (checked(address[0]), *address[1:]))

    monkeypatch.setattr(socket.socket, "connect", connect_here)
    monkeypatch.setattr(socket, "getaddrinfo", lambda h, *a, **k: resolve(checked(h), *a, **k))
    yield
    assert not refused


@pytest.mark.usefixtures("no_network")
@pytest.mark.parametrize("where", BLOCKS)
def test_a_block_of_python_runs(where, installation, tmp_path, monkeypatch, capsys):
    for name, value in installation.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(BLOCKS[where], "utf-8")
    runpy.run_path("example.py", run_name="__main__")
    printed = capsys.readouterr().out
    assert "Failure" not in printed
    assert printed.strip() or "print(" not in BLOCKS[where]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_lead_to_a_file_and_its_heading(page):
    prose = re.sub("`[^`\n]*`", "", FENCED.sub("", TEXTS[page]))
    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)', prose):
        path, _, heading = unquote(link).partition("#")
        target = page.parent / (path or page.name)
        if not target.exists() or (heading and heading not in anchors(target)):
            broken.append(link)
    assert not broken


def test_every_variable_that_is_named_is_a_setting():
    others = (ROOT / name for name in (".env.example", "compose.yaml", "Dockerfile"))
    text = "\n".join((*TEXTS.values(), *(file.read_text("utf-8") for file in others)))
    named = {name.lower() for name in re.findall(r"STAFFDESK_(\w*[A-Z])\b", text)}
    assert named == Settings.model_fields.keys() - {"dashscope_api_key"}


def test_the_page_on_http_lists_the_routes_that_there_are():
    def unnamed(route):
        return re.sub(r"{\w+}", "{}", route)

    listed = re.findall(r"`([A-Z]+ /[^`?]*)", TEXTS[ROOT / "docs" / "http.md"])
    paths = create_app().openapi()["paths"]
    served = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    assert set(map(unnamed, listed)) == set(map(unnamed, [*served, "POST /mcp"]))
