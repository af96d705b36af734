"""A thousand answers streaming at once from a slow model, on one process."""

import asyncio
import resource
from itertools import cycle

from provider import Delays
from scale.installation import Chat, site
from scale.questions import messages

_STREAMS = 1000


async def measure() -> None:
    async with site() as here, here.running() as server:
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))  # the server sees to its own

        async def ask(number: int, token: str, message: str) -> None:
            await asyncio.sleep(number / 100)  # the scripted model accepts few connections at once
            await server.ask(Chat(token), message)

        server.provider.delays = Delays(first_chunk=1, per_chunk=0.6)
        asking = map(ask, range(_STREAMS), cycle(here.tokens.values()), messages(1))
        turns = asyncio.gather(*asking, return_exceptions=True)
        memory = at_once = 0
        while not turns.done():
            memory = max(memory, server.server.rss_bytes())
            at_once = max(at_once, server.provider.in_flight)
            await asyncio.sleep(0.2)
        errors = sum(result is not None for result in turns.result())
        print(f"  {at_once} streams at once, {errors} errors, peak {memory / 1e6:.0f} MB")
