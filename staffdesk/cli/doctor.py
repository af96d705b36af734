"""The `doctor` command: tries each thing that the assistant depends on."""

from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from staffdesk.settings import Settings

_PING = {
    "type": "function",
    "function": {
        "name": "get_time",
        "description": "The time now in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
    },
}


def doctor() -> None:
    """Check the settings, the database and the model, and say what to fix."""
    from staffdesk.errors import StaffdeskError
    from staffdesk.settings import Settings

    settings, healthy = Settings.load(), True
    for name, check in (("settings", _settings), ("database", _database), ("model", _model)):
        try:
            typer.echo(f"ok    {name}: {check(settings)}")
        except StaffdeskError as error:
            typer.echo(f"FAIL  {name}: {error.message().replace(' Your message is saved.', '')}")
            healthy = False
    raise typer.Exit(0 if healthy else 1)


def _settings(settings: "Settings") -> str:
    from staffdesk.hr.company import Company

    company = Company.load(settings)
    return f"home {settings.home}, country {company.country}, time zone {company.zone}"


def _database(settings: "Settings") -> str:
    from contextlib import closing

    from sqlalchemy import func, select

    from staffdesk.persistence.database import Database
    from staffdesk.persistence.tables.hr import people

    with closing(Database.open(settings)) as database, database.writing() as connection:
        count = connection.scalar(select(func.count()).select_from(people))
    advice = "" if count else "; run `staffdesk import FILE...`, or `staffdesk init --demo`"
    return f"{database.engine.dialect.name}, writable, {count} people{advice}"


def _model(settings: "Settings") -> str:
    import asyncio

    from staffdesk.cli.setup import note
    from staffdesk.llm.providers import with_a_model

    with with_a_model(settings, note) as settings:
        return asyncio.run(_try_the_model(settings))


async def _try_the_model(settings: "Settings") -> str:
    from contextlib import aclosing
    from dataclasses import replace

    from staffdesk.errors import Misconfigured
    from staffdesk.llm.calls import Request
    from staffdesk.llm.models import Models

    greeting = Request("chat", [{"role": "user", "content": "Say hello."}], max_tokens=200)
    question = [{"role": "user", "content": "What time is it in Shanghai? Use the tool."}]
    async with aclosing(Models.connect(settings)) as models:
        for backend in {
            id(b): b for b in (*models.chat.backends, *models.memory.backends)
        }.values():
            await replace(models.chat, backends=[backend]).call(greeting, [])
        name = models.chat.backends[0].name
        reply = await models.chat.call(Request("chat", question, [_PING], max_tokens=200), [])
    if not reply.tool_calls:
        problem = (
            f"{name} streams, but did not call a tool when asked to. Set STAFFDESK_MODEL to one "
            "that supports tool calls, or turn them on in its server."
        )
        raise Misconfigured("no_tool_calls", problem)
    return f"{name} streams and calls tools"
