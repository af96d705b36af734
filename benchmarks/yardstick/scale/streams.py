"""A thousand answers streaming at once from a slow model, on one process."""

import asyncio
import resource
from itertools import cycle, islice

from provider import Delays
from scale.installation import Chat, site
from scale.questions import messages

_STREAMS = 1000


async def measure() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    async with site() as here, here.running() as server:
        server.provider.delays = Delays(first_chunk=1, per_chunk=0.6)
        chats = map(Chat, islice(cycle(here.tokens.values()), _STREAMS))
        turns = asyncio.gather(*map(server.ask, chats, messages(1)), return_exceptions=True)
        memory = at_once = 0
        while not turns.done():
            memory = max(memory, server.server.rss_bytes())
            at_once = max(at_once, server.provider.in_flight)
            await asyncio.sleep(0.2)
        errors = sum(result is not None for result in turns.result())
        print(f"  {at_once} streams at once, {errors} errors, peak {memory / 1e6:.0f} MB")
