"""The `staffdesk` command. Each command imports what it needs, so that `--help` is quick."""

import sys

import typer

from staffdesk.cli import (
    chat,
    data,
    demo,
    doctor,
    evaluate,
    importing,
    people,
    serving,
    setup,
    signin,
)
from staffdesk.errors import StaffdeskError

app = typer.Typer(
    help="An employee assistant that a company runs itself.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they print local variables, which hold keys and messages
)
app.command()(demo.demo)
app.command()(setup.init)
app.command()(serving.serve)
app.command()(chat.chat)
app.command()(signin.invite)
app.command()(setup.token)
app.command()(signin.revoke)
app.command("import")(importing.import_files)
app.command()(importing.templates)
app.command()(importing.link)
app.command()(importing.policies)
app.command()(doctor.doctor)
app.command("eval")(evaluate.evaluate)
app.add_typer(people.app, name="people")
app.command()(people.export_leave)
app.command()(data.backup)
app.command()(data.restore)
app.command()(data.export_employee)
app.command()(data.erase_employee)


def main() -> None:
    try:
        app()
    except StaffdeskError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
