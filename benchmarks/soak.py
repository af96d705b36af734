"""Does anything get lost while servers are killed and the provider fails?

    python -m benchmarks.soak postgresql://postgres@127.0.0.1:5432/postgres

Makes a database of its own on that server, and drops it afterwards. Two server processes share it.
One is killed every few seconds; the other is spared, so that its memory can be watched from start
to end. Needs Linux. Fails unless the audit is clean.
"""

import argparse
import asyncio
import gc
import json
import multiprocessing
import os
import random
import re
import signal
import socket
import sys
import time
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, chdir, closing, suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from multiprocessing.queues import Queue
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Semaphore
from typing import Any

import httpx
import uvicorn
from sqlalchemy import Connection, select
from starlette.responses import JSONResponse
from starlette.routing import Route

from staffdesk import Assistant
from staffdesk.cli.serving import server_options
from staffdesk.clock import system_clock
from staffdesk.persistence import backlog
from staffdesk.persistence.tables import chat, hr
from staffdesk.server import create_app
from staffdesk.settings import Settings
from tests.audit import audit
from tests.deployment import Deployment, deployed
from tests.running import Client, Streamed, events_of, eventually
from tests.standin import HangUp, Refusal, calls, says, summarises

PATIENCE_SECONDS = 600  # with one message, after which its conversation counts as stuck
# `verify` would load the system's certificates for each client.
PLAIN_HTTP = {"timeout": PATIENCE_SECONDS, "trust_env": False, "verify": False}
AT_ONCE = 32  # turns; with more, a slow machine finishes none between two kills
FLAT = 1.1  # memory outside recall's index: at the end, over a quarter of the way through
FAILURES = (
    Refusal(500),
    Refusal(429, headers={"Retry-After": "1"}),
    HangUp(),
    says("You have ", finish=None),
    says(),
)
TOPICS = ("the budget", "my commute", "the Suzhou offsite", "下个季度的排班", "报销单")


@dataclass
class Provider:
    """Fails one call in ten, for chat and for memory work alike."""

    failed: list[bool] = field(default_factory=list)

    def __call__(self, body: dict[str, Any]) -> object:
        self.failed.append(failing := random.random() < 0.1)
        if failing:
            return random.choice(FAILURES)
        if not body.get("tools"):
            return summarises()
        last = body["messages"][-1]
        asked = last["content"].rpartition("\n")[2] if last["role"] == "user" else ""
        if day := re.search(r"off on (\S+)", asked):
            return calls("request_leave", {"leave_type": "事假", "start": day[1]})
        if "balance" in asked:
            return calls("get_leave")
        return says("Noted, ", 0.2, f"as number {len(self.failed)}.")


class Server:
    """One process under a supervisor, which keeps the socket and replaces it when it dies."""

    def __init__(self, environment: dict[str, str]) -> None:
        spawning = multiprocessing.get_context("spawn")
        self._births = spawning.Queue()
        with socket.create_server(("127.0.0.1", 0), backlog=1024) as listening:
            self.url = f"http://127.0.0.1:{listening.getsockname()[1]}"
            given = (environment, listening, self._births)
            self._supervisor = spawning.Process(target=_supervise, args=given)
            self._supervisor.start()
        self._await_the_next()

    def kill(self) -> None:
        os.kill(self._pid, signal.SIGKILL)
        self._await_the_next()

    def close(self) -> None:
        self._supervisor.kill()
        self._supervisor.join()
        os.kill(self._pid, signal.SIGKILL)

    def megabytes(self) -> tuple[int, int]:
        """In all; and in recall's index, which is meant to grow with the messages, to its cap."""
        pages = Path(f"/proc/{self._pid}/statm").read_text().split()[1]
        index = httpx.get(f"{self.url}/recall", **PLAIN_HTTP).json()
        return round(int(pages) * os.sysconf("SC_PAGE_SIZE") / 1e6), round(index / 1e6)

    def _await_the_next(self) -> None:
        self._pid = self._births.get(timeout=PATIENCE_SECONDS)
        httpx.get(f"{self.url}/health", **PLAIN_HTTP).raise_for_status()


def _supervise(environment: dict[str, str], listening: socket.socket, births: Queue) -> None:
    """Forks after a first turn has loaded everything, or restarts would take most of the time."""

    async def rehearse() -> None:
        async with Assistant() as assistant:
            await assistant.ask("E001", "What is my balance?")

    os.environ.update(environment, STAFFDESK_LOG_LEVEL="error")
    app = create_app()
    recall = Route("/recall", lambda _: JSONResponse(app.state.assistant.services.recall.nbytes))
    app.router.routes.insert(0, recall)
    config = uvicorn.Config(app, **server_options(Settings.load()))
    asyncio.run(rehearse())
    gc.freeze()
    while True:
        serve = uvicorn.Server(config).run
        child = multiprocessing.get_context("fork").Process(target=serve, args=([listening],))
        child.start()
        births.put(child.pid)
        child.join()


@dataclass
class Employee:
    """Holds one conversation, with either server at random, and notes what they were promised."""

    id: str
    clients: Sequence[Client]
    slots: Semaphore
    interrupted: Event
    conversation: str | None = None
    accepted: list[str] = field(default_factory=list)
    answers: dict[int, str] = field(default_factory=dict)
    filed: set[str] = field(default_factory=set)
    seen: Counter[str] = field(default_factory=Counter)

    def talk(self, turns: int) -> None:
        today = system_clock().date()
        tuesday = today + timedelta(days=8 - today.weekday())
        for number in range(turns):
            self.interrupted.wait(random.uniform(0, 2))
            message = f"{number}: A word on {random.choice(TOPICS)}, item {random.randrange(999)}."
            if number % 10 == 3:
                message = f"{number}: I need to be off on {tuesday + timedelta(weeks=number // 10)}"
            elif number % 10 == 7:
                message = f"{number}: What is my balance?"
            # A retry would store a lost message again, and so hide the loss. Half are not retried.
            self.say(message, insist=random.random() < 0.5)

    def say(self, message: str, *, insist: bool) -> None:
        deadline, before = time.monotonic() + PATIENCE_SECONDS, len(self.accepted)
        while time.monotonic() < deadline and not self.interrupted.is_set():
            turn = Streamed([])
            with self.slots, suppress(httpx.TransportError):
                self._send(message, turn)
            for draft in turn.all("action"):
                self._confirm(draft["id"])
            if turn.all("meta") and not turn.error:
                self.answers[turn.meta["messageId"]] = turn.text
                return
            if len(self.accepted) > before and not insist:
                return
            time.sleep(random.uniform(1, 8))
        self.seen["stuck"] += 1

    def _send(self, message: str, turn: Streamed) -> None:
        key = message.partition(":")[0]
        with random.choice(self.clients).asking(message, self.conversation, key) as response:
            self.seen[f"HTTP {response.status_code}"] += 1
            if response.status_code != 200:
                return
            self.conversation = response.headers["X-Conversation-Id"]
            if message not in self.accepted:
                self.accepted.append(message)
            try:
                turn.events.extend(events_of(response))
            finally:
                self.seen[turn.error or ("answered" if turn.all("meta") else "cut by a kill")] += 1

    def _confirm(self, draft: str) -> None:
        def press(client: Client) -> None:
            with suppress(httpx.TransportError):
                response = client.post(f"/assistant/actions/{draft}/confirm")
                self.seen[f"HTTP {response.status_code}"] += 1
                if response.is_success:
                    self.filed.add(response.json()["requestId"])

        with ThreadPoolExecutor() as at_once:
            list(at_once.map(press, self.clients))

    def faults(self, connection: Connection) -> Counter[str]:
        """What they were promised, held against the rows."""
        rows = connection.execute(select(chat.messages).filter_by(employee_id=self.id)).all()
        asked = Counter(row.content for row in rows if row.role == "USER")
        answers = {row.id: row.content for row in rows if row.role == "ASSISTANT"}
        leave = connection.execute(select(hr.leave_requests).filter_by(person_id=self.id)).all()
        faults = audit(connection, self.id)
        faults["accepted messages lost"] += (Counter(self.accepted) - asked).total()
        faults["accepted messages doubled"] += asked.total() - len(asked)
        faults["answers lost or changed"] += len(self.answers.items() - answers.items())
        faults["leave requests doubled"] += len(leave) - len({row.start for row in leave})
        faults["leave requests lost"] += len(self.filed - {row.id for row in leave})
        faults["stuck conversations"] += self.seen["stuck"]
        faults["internal errors"] += self.seen["HTTP 500"] + self.seen["internal"]
        return faults


def hire(site: Deployment, number: int, servers: Sequence[Server]) -> tuple[str, list[Client]]:
    row = {"id": f"S{number}", "name": f"S{number}", "manager_id": "E010", "source": "soak"}
    with site.database.writing() as connection:
        connection.execute(hr.people.insert(), {**row, "hired_on": date(2020, 1, 1)})
    headers = {"Authorization": f"Bearer {site.token(row['id'], timedelta(days=1))}"}
    return row["id"], [Client(base_url=s.url, headers=headers, **PLAIN_HTTP) for s in servers]


def soak(site: Deployment, conversations: int, turns: int) -> bool:
    site.provider.default = site.provider.memory_default = provider = Provider()
    site.provider.chats = site.provider.memory_calls = deque(maxlen=0)
    began, kills, memory = time.monotonic(), 0, {}
    with ExitStack() as running:
        servers = [running.enter_context(closing(Server(site.environment))) for _ in range(2)]
        spared, doomed = servers
        slots, interrupted = Semaphore(AT_ONCE), Event()
        staff = [
            Employee(*hire(site, n, servers), slots, interrupted) for n in range(conversations)
        ]
        threads = running.enter_context(ThreadPoolExecutor(conversations))
        running.callback(interrupted.set)
        talks = [threads.submit(each.talk, turns // conversations) for each in staff]
        while wait(talks, random.uniform(2, 5)).not_done:
            doomed.kill()
            kills, done = kills + 1, sum(len(each.accepted) for each in staff)
            if (quarter := 4 * done // turns) and quarter not in memory:
                memory[quarter] = spared.megabytes()
            print(f"{done} turns, {kills} kills", file=sys.stderr)
        for talk in talks:
            talk.result()
        list(threads.map(lambda each: each.say("last: And now?", insist=True), staff))
        with suppress(AssertionError), site.database.reading() as connection:  # the audit will tell
            eventually(lambda: connection.rollback() or not backlog.size(connection), 300)
        memory[4] = spared.megabytes()

    faults, seen = Counter[str](), sum((each.seen for each in staff), Counter())
    with site.database.reading() as connection:
        for each in staff:
            faults.update(each.faults(connection))
        summaries = connection.scalars(select(chat.summaries.c.text)).all()
    first, last = (whole - index for whole, index in (memory[min(memory)], memory[4]))
    report = {
        "seconds": round(time.monotonic() - began),
        "messages accepted": sum(len(each.accepted) for each in staff),
        "kills": kills,
        "provider calls": len(provider.failed),
        "provider calls failed": sum(provider.failed),
        "leave requests filed": sum(len(each.filed) for each in staff),
        "summaries": sum(map(bool, summaries)),
        "clients saw": dict(seen.most_common()),
        "MB of the spared process, after each quarter": [whole for whole, _ in memory.values()],
        "MB of that in recall's index": [index for _, index in memory.values()],
        "audit": faults,
    }
    print(json.dumps(report, indent=2))
    return not faults.total() and last <= FLAT * first


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("server", nargs="?", help="a database server's URL; without it, SQLite")
    parser.add_argument("--conversations", type=int, default=200)
    parser.add_argument("--turns", type=int, default=10_000)
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("STAFFDESK_")]:
        del os.environ[name]  # nor is any `.env` read, so no real database or provider is reached
    with TemporaryDirectory() as home, chdir(home), deployed(Path(home), given.server) as site:
        passed = soak(site, given.conversations, given.turns)
    sys.exit(0 if passed else "The audit found faults, or memory grew.")
