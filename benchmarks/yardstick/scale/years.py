"""A conversation of 5,000 turns, among a million other messages, and after a restart."""

import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from statistics import mean, median

from staffdesk.clock import system_clock
from staffdesk.persistence import conversations
from staffdesk.persistence.database import Database
from staffdesk.persistence.messages import Message
from staffdesk.persistence.tables import chat as tables

from measure import BLOCK, FAST_MEMORY
from provider import Delays
from scale.installation import Chat, Running, Site, bearer, site
from scale.questions import messages

Talker = tuple[Running, Chat, Iterator[str]]
_BLOCKS = 6


async def measure() -> None:
    async with site() as quiet, site() as busy:
        _store_others(busy)
        async with quiet.running() as one, busy.running() as other:
            old = await _talked(other, busy, "E003", 5000)
            talkers = {
                "turn 50": await _talked(one, quiet, "E001", 20),
                "turn 50, a million other messages": await _talked(other, busy, "E001", 20),
                "turn 5,000, a million other messages": old,
            }
            await _compare(talkers)
            print(f"  process memory: {other.server.rss_bytes() / 1e6:.0f} MB")
            await _pages(other, old[1], Chat(busy.tokens["E002"]))
        await _after_a_restart(busy, "turn 5,000, active just before", *old[1:])
        async with busy.running() as server:
            _, chat, said = await _talked(server, busy, "E004", 300)
            await _talked(server, busy, "E005", 300)
        await _after_a_restart(busy, "turn 300, not active lately", chat, said)
        await _after_a_restart(busy, "turn 5,000, not active lately", *old[1:])


def _store_others(where: Site) -> None:
    """2,000 conversations of E002's, and the rest spread over 5,000 people."""
    now, texts = system_clock(), list(islice(messages(0), 100))
    with closing(Database.open(where.settings)) as database, database.writing() as connection:
        for number in range(10_000):
            who = "E002" if number < 2000 else f"other{number % 5000}"
            session = conversations.create(connection, who, texts[number % 100], now).id
            said = (
                Message(None, session, n // 2 + 1, ("USER", "ASSISTANT")[n % 2], text, 25, now)
                for n, text in enumerate(texts)
            )
            rows = [{**vars(message), "employee_id": who} for message in said]
            connection.execute(tables.messages.insert(), rows)


async def _talked(server: Running, where: Site, who: str, turns: int) -> Talker:
    chat, said = Chat(where.tokens[who]), messages(int(who[1:]))
    server.provider.delays = Delays()
    for message in islice(said, turns):
        await server.ask(chat, message)
    await server.idle_cpu_seconds()
    return server, Chat(chat.token, chat.id), said


async def _compare(talkers: dict[str, Talker]) -> None:
    """Sixty turns each, in alternating blocks."""
    cpu = dict.fromkeys(talkers, 0.0)
    for _ in range(_BLOCKS):
        for name, (server, chat, said) in talkers.items():
            server.provider.delays, before = FAST_MEMORY, server.server.cpu_seconds()
            for message in islice(said, BLOCK):
                await server.ask(chat, message)
            cpu[name] += (await server.idle_cpu_seconds() - before) * 1000 / BLOCK / _BLOCKS
    for name, (_, chat, _) in talkers.items():
        print(
            f"  {name}: CPU {cpu[name]:.1f} ms, first token +{median(chat.waits_ms):.1f} ms"
            f" (slowest {max(chat.waits_ms):.0f}), recall in {mean(chat.recalled):.0%} of turns"
        )


async def _pages(server: Running, long: Chat, many: Chat) -> None:
    history = f"/assistant/conversations/{long.id}/messages"
    for name, chat, path in (
        ("listing, of 2,000 conversations", many, "/assistant/conversations"),
        ("searching their 200,000 messages, in vain", many, "/assistant/conversations?q=zebra"),
        ("newest page of 10,000 messages", long, history),
        ("an old page of them", long, f"{history}?before=1000200"),
        ("their memory", long, f"/assistant/conversations/{long.id}/memory"),
    ):
        times = []
        for _ in range(9):
            start = time.perf_counter()
            async with server.http.get(path, headers=bearer(chat)) as response:
                await response.read()
            times.append((time.perf_counter() - start) * 1000)
        print(f"  {name}: {median(times):.1f} ms")


async def _after_a_restart(where: Site, name: str, chat: Chat, said: Iterator[str]) -> None:
    async with where.running() as server:
        server.provider.delays = FAST_MEMORY
        await server.ask(chat, next(said))
        print(f"  first turn after a restart, {name}: +{chat.waits_ms[-1]:.0f} ms")
