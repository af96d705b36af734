"""The `eval` command."""

from typing import Annotated

import typer

from staffdesk.cli.setup import note
from staffdesk.errors import Invalid


def evaluate(
    topic: Annotated[
        list[str] | None, typer.Option(help="Only this topic, such as pay. May be repeated.")
    ] = None,
    held_out: Annotated[
        bool | None,
        typer.Option(
            "--held-out/--tuning",
            help="Only the third that prompts are not tuned on, or only the rest. Default: all.",
            show_default=False,
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every call and answer.")] = False,
) -> None:
    """Score the configured model on labelled requests to the demo company."""
    import asyncio
    import json

    from rich.console import Console

    from staffdesk.evaluation import report
    from staffdesk.evaluation.cases import labelled_cases
    from staffdesk.evaluation.running import examine, examinee
    from staffdesk.settings import Settings

    cases = labelled_cases()
    topics = dict.fromkeys(case.topic for case in cases)
    if unknown := [name for name in topic or () if name not in topics]:
        raise Invalid("unknown_topic", f"No topic {unknown[0]}. The topics: {', '.join(topics)}.")
    cases = [c for c in cases if c.topic in (topic or topics) and held_out in (None, c.held_out)]

    async def run() -> None:
        outcomes = []
        async with examinee(Settings.load()) as assistant:
            model = assistant.models.chat.backends[0].name
            await assistant.warm()
            for number, case in enumerate(cases, start=1):
                outcomes.append(await examine(assistant, case))
                note(f"{number}/{len(cases)} {report.as_line(outcomes[-1])}")
        if as_json:
            typer.echo(json.dumps(report.as_json(model, outcomes), ensure_ascii=False, indent=2))
        else:
            Console(markup=False).print(report.as_table(model, outcomes))

    asyncio.run(run())
