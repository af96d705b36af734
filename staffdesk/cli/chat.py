"""The `chat` command."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from staffdesk.settings import Settings


def chat(
    employee: Annotated[str, typer.Option("--as", metavar="ID", help="The employee who asks.")],
    message: Annotated[str | None, typer.Argument(help="Print only its answer, and exit.")] = None,
    conversation: Annotated[str | None, typer.Option(help="Go on with this conversation.")] = None,
    resume: Annotated[
        bool, typer.Option("--continue", "-c", help="Go on with the latest conversation.")
    ] = False,
) -> None:
    """Chat in the terminal."""
    from staffdesk.settings import Settings

    run_chat(Settings.load(), employee, message, conversation, resume=resume)


def run_chat(
    settings: Settings,
    employee: str,
    message: str | None,
    conversation: str | None,
    *,
    resume: bool,
) -> None:
    import asyncio

    from staffdesk.cli.setup import find_employee
    from staffdesk.cli.terminal import Terminal

    person = find_employee(settings, employee)  # before a model is started, or downloaded

    async def run() -> None:
        from staffdesk.assistant import Assistant

        async with Assistant(settings) as assistant:
            terminal = Terminal(assistant, person)
            await terminal.open(conversation, latest=resume)
            await (terminal.converse() if message is None else terminal.answer_once(message))

    asyncio.run(run())
