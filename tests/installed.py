"""Checks an installed staffdesk, with the standard library alone. `.ci/package` runs it.

Its argument is a file that lists the package's files in the repository.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

from tests.standin import calls, says, stand_in


def check_files(listed):
    packages = Path(sysconfig.get_path("purelib"))
    assert "staffdesk/py.typed" in listed
    missing = [name for name in listed if not (packages / name).is_file()]
    assert not missing, f"Not installed: {missing}"


def check_demo(link, provider):
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def fetch(address, body=None):
        headers = {"Content-Type": "application/json", "X-Requested-With": "staffdesk"}
        request = Request(urljoin(link, address), body and json.dumps(body).encode(), headers)
        with browser.open(request, timeout=300) as response:
            return response.read().decode()

    scripts = re.findall(r'"(static/[^"]+\.js)"', fetch(link))
    assert scripts, "The page names no script."
    assert all(fetch(f"/{script}") for script in scripts)
    provider.script = [calls("search_policy", {"query": "annual leave"}), says("Installed.")]
    stream = fetch("/assistant/chat", {"message": "What are the rules for annual leave?"})
    assert "data: Installed." in stream, stream
    assert "handbook" in provider.chats[-1]["messages"][-1]["content"].lower(), stream


def main():
    check_files(Path(sys.argv[1]).read_text().splitlines())
    command = [Path(sysconfig.get_path("scripts"), "staffdesk"), "demo", "--no-browser", "--port=0"]
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("STAFFDESK_")}
    with stand_in() as provider, TemporaryDirectory() as home:
        environment = {**inherited, **provider.environment(), "STAFFDESK_HOME": home}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as demo:
            try:
                check_demo(demo.stdout.readline().strip(), provider)
            finally:
                demo.terminate()
    print("The installed demo serves its page and answers from its handbook.")


if __name__ == "__main__":
    main()
