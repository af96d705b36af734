"""Writes the parts of the manual that come from the code: `python docs/generate.py`."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from typer.main import get_command

from staffdesk import cli
from staffdesk.graph import build_graph
from staffdesk.settings import Settings
from staffdesk.testing import ScriptedModel, scripted_assistant

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by docs/generate.py. Change the code, and run that. -->"
SECTIONS = {
    "home": "Storage",
    "base_url": "Models",
    "tool_rounds": "Limits and operations",
    "public_url": "Signing in",
    "memory_schedule": "Memory",
}
"""The setting with which each section begins."""


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    architecture = DOCS / "architecture.md"
    return {
        DOCS / "cli.md": _page("Commands", _commands("staffdesk", get_command(cli.app))),
        DOCS / "settings.md": _page("Settings", _settings()),
        architecture: asyncio.run(_with_graphs(architecture.read_text("utf-8"))),
    }


def _page(title: str, paragraphs: Iterable[str]) -> str:
    return "\n\n".join((f"# {title}", NOTICE, *paragraphs)) + "\n"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def _commands(name: str, command: Any) -> Iterator[str]:
    if hasattr(command, "commands"):
        for word, each in command.commands.items():
            yield from _commands(f"{name} {word}", each)
        return
    arguments = [p for p in command.params if p.param_type_name == "argument"]
    usage = [_spelt(p) if p.required else f"[{_spelt(p)}]" for p in arguments]
    yield f"## `{' '.join((name, *usage))}`"
    yield command.help
    if rows := [(f"`{_spelt(p)}`", p.help or "", _default(p)) for p in command.params]:
        yield _table(("Argument", "Meaning", "Default"), rows)


def _spelt(parameter: Any) -> str:
    choices = "|".join(_choices(parameter.type_descriptor.annotation))
    value = parameter.metavar or choices or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value.strip("[].") + "..." * (parameter.nargs == -1)
    names = ", ".join((*parameter.opts, *parameter.secondary_opts))
    return names if parameter.is_flag else f"{names} {value}"


def _default(parameter: Any) -> str:
    if parameter.required:
        return "required"
    if parameter.default is True:
        return f"`{parameter.opts[0]}`"
    return f"`{parameter.default}`" if parameter.default else ""


def _settings() -> Iterator[str]:
    yield (
        "Settings are read from the environment, or from a `.env` file in the current folder;"
        " [.env.example](../.env.example) is a start. An empty value counts as unset. Hours, leave"
        " types and the calendar are in [company.toml](company.md)."
    )
    sections: dict[str, list[tuple[str, ...]]] = {}
    for name, field in Settings.model_fields.items():
        if name in SECTIONS:
            rows = sections[SECTIONS[name]] = []
        variable = field.validation_alias or f"STAFFDESK_{name.upper()}"
        choices = ", ".join(f"`{word}`" for word in _choices(field.annotation))
        meaning = f"{field.description} One of {choices}." if choices else field.description
        rows.append((f"`{variable}`", _value(field), meaning))
    for title, rows in sections.items():
        yield f"## {title}"
        yield _table(("Variable", "Default", "Meaning"), rows)


def _value(field: FieldInfo) -> str:
    if field.default_factory:
        return "the user's data folder"
    return "" if field.default in (None, "") else f"`{field.default}`"


def _choices(annotation: Any) -> list[str]:
    kinds = (annotation, *get_args(annotation))
    return [word for kind in kinds if get_origin(kind) is Literal for word in get_args(kind)]


async def _with_graphs(page: str) -> str:
    async with scripted_assistant(ScriptedModel()) as assistant:
        graphs = {"assistant": build_graph(assistant.services), "compaction": assistant.compaction}

    def drawn(marked: re.Match[str]) -> str:
        diagram = graphs[marked[2]].get_graph().draw_mermaid(with_styles=False)
        # Markdown's bold would swallow LangGraph's underscores.
        diagram = diagram.replace("__start__", "START").replace("__end__", "END")
        return f"{marked[1]}\n```mermaid\n{diagram.strip()}\n```\n<!-- /graph -->"

    return re.sub(r"(<!-- graph:(\w+) -->).*?<!-- /graph -->", drawn, page, flags=re.S)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
