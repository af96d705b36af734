"""An installation of staffdesk with the demo company, whose server can be stopped and started."""

import asyncio
import json
import os
import shlex
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
from staffdesk.cli.setup import prepare
from staffdesk.clock import system_clock
from staffdesk.hr.sql_source import SqlSource
from staffdesk.persistence import access_tokens
from staffdesk.persistence.database import Database
from staffdesk.settings import Settings

from contender import Contender, _events
from provider import Provider, serve
from server import Spec, launch


@dataclass
class Chat:
    token: str
    id: str | None = None
    waits_ms: list[float] = field(default_factory=list)
    recalled: list[bool] = field(default_factory=list)


class Running(Contender):
    async def ask(self, chat: Chat, message: str) -> None:
        """Notes the wait for the first token, less the model's own."""
        body = {"message": message, "conversationId": chat.id}
        start, first, calls, meta = time.perf_counter(), 0.0, 1, {}
        async with self.http.post("/assistant/chat", json=body, headers=bearer(chat)) as response:
            async for event, data in _events(response):
                first = first or (event == "token") * time.perf_counter()
                calls += event == "tool"
                meta = json.loads(data) if event == "meta" else meta
        if meta.get("status") != "complete":
            raise RuntimeError(f"A turn ended with {meta}")
        chat.id = meta["conversationId"]
        chat.waits_ms.append((first - start - calls * self.provider.delays.first_chunk) * 1000)
        chat.recalled.append(meta["budget"]["recall"] > 0)


def bearer(chat: Chat) -> dict[str, str]:
    return {"Authorization": f"Bearer {chat.token}"}


@dataclass(frozen=True)
class Site:
    settings: Settings
    provider: Provider
    tokens: dict[str, str]
    """By employee."""

    @property
    def environment(self) -> dict[str, str]:
        return self.settings.as_environment()

    @asynccontextmanager
    async def running(self, workers: int = 1) -> AsyncIterator[Running]:
        variables = (f"{name}={value}" for name, value in self.environment.items())
        command = shlex.join(["env", *variables, sys.executable, "-m", "staffdesk", "serve"])
        spec = Spec("staffdesk", f"{command} --workers {workers} --port {{port}}")
        async with (
            launch(spec, self.provider.url) as server,
            aiohttp.ClientSession(
                f"http://127.0.0.1:{server.port}",
                raise_for_status=True,
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=2),
            ) as http,
        ):
            (await http.get("/health")).release()
            yield Running(spec.name, server, self.provider, http)


@asynccontextmanager
async def site(database_url: str | None = None) -> AsyncIterator[Site]:
    with TemporaryDirectory(prefix="scale-") as home:
        async with serve() as provider:
            settings = Settings(
                _env_file=os.devnull,
                home=Path(home),
                database_url=database_url,
                base_url=provider.url,
                api_key="unused",
                model="scripted",
                rate_limit=0,
                daily_tokens=0,
            )
            await asyncio.to_thread(prepare, settings, demo=True)
            yield Site(settings, provider, _tokens(settings))


def _tokens(settings: Settings) -> dict[str, str]:
    with closing(Database.open(settings)) as database:
        staff = [person.id for person in SqlSource(database).everyone() if person.active]
        with database.writing() as connection:
            now = system_clock()
            return {who: access_tokens.issue(connection, who, now, timedelta(1)) for who in staff}
