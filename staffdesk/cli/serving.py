"""Commands that run the server."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from staffdesk.cli.setup import note, prepare

if TYPE_CHECKING:
    from staffdesk.settings import Settings

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Server processes.")] = 1,
) -> None:
    """Run the server."""
    from staffdesk.settings import Settings

    run_server(Settings.load(), host, port, workers)


def run_server(settings: Settings, host: str, port: int, workers: int) -> None:
    import os
    from contextlib import ExitStack
    from tempfile import TemporaryDirectory

    import uvicorn

    from staffdesk.llm.providers import main_provider, with_a_model

    prepare(settings, demo=False)
    _allow_many_sockets()
    # One embedded model serves every worker. They learn of it from the environment.
    with with_a_model(settings, note) as settings, ExitStack() as cleaning:
        main_provider(settings)
        os.environ.update(settings.as_environment())
        if workers > 1:  # a scrape reaches one of them, and must count them all
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = cleaning.enter_context(TemporaryDirectory())
        uvicorn.run(
            "staffdesk.server:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            **server_options(settings),
        )


def _allow_many_sockets() -> None:
    """A stream takes two, and a process often starts with leave to open 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError):  # the hard limit is the operator's to raise
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))


def server_options(settings: Settings) -> dict[str, Any]:
    from staffdesk.operations import logs

    return {
        "log_config": logs.configuration(settings.log_level),
        "ws": "none",  # uvicorn would log the whole address of an attempt
        "access_log": False,  # a query string may hold the words of a search
        "timeout_graceful_shutdown": int(settings.shutdown_seconds) + 4,  # for the last events
        "timeout_worker_healthcheck": 60,  # a worker that is busy importing is not dead
    }
