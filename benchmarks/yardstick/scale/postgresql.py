"""Fifty conversations at once on the PostgreSQL at POSTGRESQL_URL, which runs on this machine."""

import asyncio
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from secrets import token_hex

import psutil
from sqlalchemy import event, make_url
from staffdesk import Assistant
from staffdesk.persistence.engines import engine_for

from measure import FAST_MEMORY
from scale.installation import Chat, Running, Site, site
from scale.questions import messages

_CONVERSATIONS, _TURNS = 50, 12


async def measure() -> None:
    if "POSTGRESQL_URL" not in os.environ:
        print("  Not measured: POSTGRESQL_URL is not set.")
        return
    with _database(os.environ["POSTGRESQL_URL"]) as url:
        async with site(url) as here:
            for workers in (1, 2):
                async with here.running(workers) as server:
                    await _crowd(server, here)  # until every worker is warm
                    own, theirs = await server.idle_cpu_seconds(), _database_cpu()
                    turns, seconds = await _crowd(server, here)
                    own, theirs = await server.idle_cpu_seconds() - own, _database_cpu() - theirs
                print(
                    f"  {workers} worker(s): {turns / seconds:.0f} turns a second; CPU a turn"
                    f" {own * 1000 / turns:.1f} ms, and {theirs * 1000 / turns:.1f} ms in the"
                    f" database ({theirs / (own + theirs):.0%})"
                )
            await _count_queries(here)


async def _crowd(server: Running, here: Site) -> tuple[int, float]:
    async def talk(number: int, token: str) -> None:
        chat = Chat(token)
        for message in islice(messages(number), _TURNS):
            await server.ask(chat, message)

    server.provider.delays, start = FAST_MEMORY, time.perf_counter()
    await asyncio.gather(*map(talk, range(_CONVERSATIONS), here.tokens.values(), strict=False))
    return _CONVERSATIONS * _TURNS, time.perf_counter() - start


async def _count_queries(here: Site, turns: int = 100) -> None:
    """With sign-in, tools and memory work."""
    queries, commits, conversation = [], [], None
    async with Assistant(here.settings) as assistant:
        engine = assistant.database.engine
        event.listen(engine, "before_cursor_execute", lambda *_: queries.append(1))
        event.listen(engine, "commit", commits.append)
        for message in islice(messages(0), turns):
            person = await assistant.authenticate(here.tokens["E001"])
            turn = await assistant.turns.start(person, message, conversation)
            conversation = [each async for each in turn][-1].conversation_id
        await assistant.memory_settled()
    print(f"  a turn: {len(queries) / turns:.1f} queries, {len(commits) / turns:.1f} commits")


def _database_cpu() -> float:
    servers = (p for p in psutil.process_iter(["name"]) if p.info["name"] == "postgres")
    return sum(sum(process.cpu_times()[:4]) for process in servers)


@contextmanager
def _database(server: str) -> Iterator[str]:
    name, engine = f"scale_{token_hex(4)}", engine_for(server)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
