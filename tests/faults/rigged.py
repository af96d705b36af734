"""The real server with tools that misbehave, and turns that are killed inside a chosen node."""

import asyncio
import json
import os
import signal
import sys
import time
from functools import partial, wraps
from multiprocessing import get_context
from pathlib import Path

import uvicorn
from langchain_core.tools import tool

from staffdesk import Assistant
from staffdesk.cli.serving import server_options
from staffdesk.graph.answering import Answering
from staffdesk.graph.prompting import Prompting
from staffdesk.graph.recording import Recording
from staffdesk.server import create_app
from staffdesk.settings import Settings


@tool
def wait_for(folder: str) -> str:
    """Blocks until the folder holds a file named go."""
    Path(folder, "started").touch()
    while not Path(folder, "go").exists():
        time.sleep(0.05)
    return "went"


@tool
def explode() -> str:
    """Raises."""
    raise RuntimeError("password=hunter2")


@tool
def flood() -> str:
    """Returns 20 MB."""
    return "row " * 5_000_000


def serve():
    app = create_app(partial(Assistant, extra_tools=[wait_for, explode, flood]))
    uvicorn.run(app, port=0, **server_options(Settings.load()))


def die_in(node, employee_id, conversation):
    """The message and its idempotency key are both the node's name."""
    (owner,) = (steps for steps in (Recording, Prompting, Answering) if hasattr(steps, node))

    @wraps(getattr(owner, node))
    async def die(*_args, **_kwargs):
        os.kill(os.getpid(), signal.SIGKILL)

    async def turn():
        assistant = Assistant()
        person = assistant.services.employee(employee_id)
        async for _ in await assistant.turns.start(person, node, conversation, node):
            pass

    setattr(owner, node, die)
    asyncio.run(turn())


def die_in_each(employee_id, conversations):
    for node, conversation in json.loads(conversations).items():
        # Forked, so that the imports are paid for once.
        child = get_context("fork").Process(target=die_in, args=(node, employee_id, conversation))
        child.start()
        child.join()
        assert child.exitcode == -signal.SIGKILL, node


if __name__ == "__main__":
    die_in_each(*sys.argv[2:]) if sys.argv[1] == "die" else serve()
