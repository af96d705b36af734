"""The `demo` command: the whole product, on an invented company."""

from typing import TYPE_CHECKING, Annotated

import typer

from staffdesk.cli.setup import note, prepare
from staffdesk.errors import Misconfigured

if TYPE_CHECKING:
    from socket import socket

    from fastapi import FastAPI

    from staffdesk.settings import Settings

_USUAL_PORT = 8000
_OF_THE_REAL_COMPANY = ("public_url", "oidc_issuer", "jwt_issuer")


def demo(
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Default: 8000, or any free port.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Try it on an invented company, in a database of its own."""
    import webbrowser
    from threading import Thread

    import uvicorn

    from staffdesk.cli.serving import server_options
    from staffdesk.llm.providers import main_provider, with_a_model
    from staffdesk.settings import Settings

    settings = Settings.load().apart("demo").model_copy(update=dict.fromkeys(_OF_THE_REAL_COMPANY))
    if "log_level" not in settings.model_fields_set:  # or the link would scroll away
        settings = settings.model_copy(update={"log_level": "warning"})
    with _listening(port) as listener:
        note(f"Preparing the demo company in {settings.home}.")
        prepare(settings, demo=True)
        with with_a_model(settings, note) as settings:
            main_provider(settings)
            app, key = _demo_app(settings)
            link = f"http://127.0.0.1:{listener.getsockname()[1]}/auth/demo?key={key}"
            note("Sign in with this link. Ctrl-C stops the demo.")
            typer.echo(link)
            if browser:  # a browser in the terminal would otherwise hold up the server
                Thread(target=webbrowser.open, args=(link,), daemon=True).start()
            uvicorn.Server(uvicorn.Config(app, **server_options(settings))).run([listener])


def _listening(port: int | None) -> socket:
    """From here on a browser waits for the server, and is never refused."""
    from socket import create_server

    try:
        return create_server(("127.0.0.1", _USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return _listening(0)
        raise Misconfigured("port_taken", f"Port {port} is not free. Leave --port out.") from None


def _demo_app(settings: Settings) -> tuple[FastAPI, str]:
    from contextlib import closing
    from datetime import timedelta
    from functools import partial

    from staffdesk.api import signin_demo
    from staffdesk.assistant import Assistant
    from staffdesk.clock import system_clock
    from staffdesk.persistence import access_tokens
    from staffdesk.persistence.database import Database
    from staffdesk.server import create_app

    app, employee = create_app(partial(Assistant, settings)), signin_demo.CAST["employee"]
    with closing(Database.open(settings)) as database, database.writing() as connection:
        signin_demo.add_to(app, connection)
        return app, access_tokens.issue(connection, employee, system_clock(), timedelta(days=1))
