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
            typer.echo(f"FAIL  {name}: {error.message()}")
            healthy = False
    raise typer.Exit(0 if healthy else 1)


def _settings(settings: Settings) -> str:
    from staffdesk.hr.company import Company

    company = Company.load(settings)
    return f"home {settings.home}, country {company.country}, time zone {company.zone}"


def _database(settings: Settings) -> str:
    from contextlib import closing

    from sqlalchemy import func, select

    from staffdesk.persistence.database import Database
    from staffdesk.persistence.tables.hr import people

    with closing(Database.open(settings)) as database, database.writing() as connection:
        count = connection.scalar(select(func.count()).select_from(people))
    advice = "" if count else "; run `staffdesk import FILE...`, or `staffdesk init --demo`"
    return f"{database.engine.dialect.name}, writable, {count} people{advice}"


def _model(settings: Settings) -> str:
    import asyncio

    from staffdesk.cli.setup import note
    from staffdesk.llm.providers import with_a_model

    with with_a_model(settings, note) as settings:
        return asyncio.run(_try_the_models(settings))


async def _try_the_models(settings: Settings) -> str:
    """Each one alone, so that a second model cannot hide that the first is down."""
    from contextlib import aclosing
    from dataclasses import replace

    from staffdesk.errors import Misconfigured
    from staffdesk.llm.calls import Request
    from staffdesk.llm.failures import ModelFailure
    from staffdesk.llm.models import Models

    question = [{"role": "user", "content": "What time is it in Shanghai? Use the tool."}]
    found = []
    async with aclosing(Models.connect(settings)) as models:
        chatting = models.chat.backends
        for backend in dict.fromkeys((*chatting, *models.memory.backends)):
            tools = [_PING] if backend in chatting else []
            role = (
                "fallback model " if backend in chatting[1:] else "" if tools else "memory model "
            )
            name, client = role + backend.name, replace(models.chat, backends=[backend])
            try:
                reply = await client.call(Request("chat", question, tools, max_tokens=200), [])
            except ModelFailure as failure:
                advice = failure.message().replace(" Your message is saved.", "")
                advice = advice.replace("Your message is saved; try", "Try")
                if backend in chatting[1:]:
                    advice = advice.replace("STAFFDESK_", "STAFFDESK_FALLBACK_")
                raise Misconfigured(failure.code, f"{name}: {advice}") from None
            if tools and not reply.tool_calls:
                problem = (
                    f"{name} streams, but did not call a tool when asked to. Choose a model "
                    "that supports tool calls, or turn them on in its server."
                )
                raise Misconfigured("no_tool_calls", problem)
            found.append(f"{name} streams{' and calls tools' * bool(tools)}")
    return "; ".join(found)
