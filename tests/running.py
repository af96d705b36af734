"""The real command and the real server, as processes; and a client that reads the event stream."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import httpx

ROOT = Path(__file__).parent.parent


def staffdesk(environment, *arguments, typed=None, check=True):
    done = subprocess.run(
        [sys.executable, "-m", "staffdesk", *arguments],
        env={**os.environ, **environment},
        input=typed,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert not (check and done.returncode), done.stderr
    return done


def eventually(condition, seconds=60):
    """Its first true value. The limit is only there to end a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    log: Path

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        # Idle connections are dropped before the server drops them, so none is used as it closes.
        limits = httpx.Limits(keepalive_expiry=2)
        return Client(
            base_url=self.url, headers=headers, timeout=120, trust_env=False, limits=limits
        )

    def logged(self, text):
        lines = self.log.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if text in line]

    def listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", httpx.URL(self.url).port)) == 0


@contextmanager
def serving(environment, *arguments, module="staffdesk"):
    environment = {"PYTHONPATH": str(ROOT), **environment}
    command = [sys.executable, "-m", module, *(arguments or ["serve"]), "--port", "0"]
    with (
        NamedTemporaryFile() as log,
        subprocess.Popen(
            command, env={**os.environ, **environment}, stdout=log, stderr=log
        ) as process,
    ):

        def listening():
            said = Path(log.name).read_text()
            assert process.poll() is None, said
            return re.search(r"http://127\.0\.0\.1:\d+", said)

        try:
            yield Server(process, eventually(listening, 180)[0], Path(log.name))
        finally:
            process.terminate()
            print(Path(log.name).read_text(), file=sys.stderr)  # pytest shows it if a test failed


@dataclass
class Streamed:
    events: list

    def all(self, name):
        return [json.loads(data) for event, data in self.events if event == name]

    @property
    def text(self):
        return "".join(data for event, data in self.events if event == "token")

    @property
    def meta(self):
        (only,) = self.all("meta")
        return only

    @property
    def id(self):
        return self.meta["conversationId"]

    @property
    def error(self):
        return next((error["code"] for error in self.all("error")), None)


def events_of(response):
    rest = ""
    for text in response.iter_text():
        *blocks, rest = (rest + text).split("\n\n")
        for block in blocks:
            if block.startswith("event: "):
                name, *lines = block.split("\n")
                yield (
                    name.removeprefix("event: "),
                    "\n".join(line[len("data: ") :] for line in lines),
                )


class Client(httpx.Client):
    def asking(self, message, conversation=None, key=None):
        """The open response. The body is ASCII, so that it can carry a lone surrogate."""
        body = json.dumps({"message": message, "conversationId": conversation})
        headers = {"Content-Type": "application/json", **({"Idempotency-Key": key} if key else {})}
        return self.stream("POST", "/assistant/chat", content=body, headers=headers)

    def ask(self, message, conversation=None, key=None):
        with self.asking(message, conversation, key) as response:
            assert response.status_code == 200, response.read()
            return Streamed(list(events_of(response)))

    def refused(self, message, conversation=None, key=None):
        with self.asking(message, conversation, key) as response:
            return response.status_code, json.loads(response.read())["error"]["code"]

    def talk(self, rounds, conversation=None):
        """The conversation, after so many more ordinary rounds."""
        for number in range(1, rounds + 1):
            turn = self.ask(f"Remark number {number}.", conversation)
            assert turn.error is None
            conversation = turn.id
        return conversation

    def stop(self, conversation):
        return self.post(f"/assistant/conversations/{conversation}/stop").json()["stopped"]

    def messages(self, conversation):
        page = self.get(f"/assistant/conversations/{conversation}/messages", params={"size": 500})
        return page.json()["records"]

    def history(self, conversation):
        return [(message["role"], message["content"]) for message in self.messages(conversation)]

    def memory(self, conversation):
        """Once no memory work is pending."""

        def settled():
            memory = self.get(f"/assistant/conversations/{conversation}/memory").json()
            return not memory["pending"] and memory

        return eventually(settled)
