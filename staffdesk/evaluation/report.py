"""The outcomes of a run, as JSON and as text."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import mean, median
from typing import Any

from rich.table import Table

from staffdesk.evaluation.running import Outcome
from staffdesk.tools.toolbox import compact_json


def as_json(model: str, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "model": model,
        "totals": {name: _totals(group) for name, group in _groups(outcomes).items()},
        "requests": [
            {
                "topic": outcome.case.topic,
                "held_out": outcome.case.held_out,
                "request": outcome.case.say,
                "calls": [asdict(call) for call in outcome.answer.tools],
                "answer": outcome.answer.text,
                "right": asdict(outcome.marks),
            }
            for outcome in outcomes
        ],
    }


def as_table(model: str, outcomes: Sequence[Outcome]) -> Table:
    headings = ("Right\ntool", "Tool and\narguments", "Figures\nmatch", "Median\nseconds")
    table = Table("", *headings, "Tokens\nin / out", title=model, box=None)
    for name, group in _groups(outcomes).items():
        totals = _totals(group)
        table.add_row(
            name.replace("_", " "),
            _share(totals["tool"], totals["requests"]),
            _share(totals["arguments"], totals["requests"]),
            _share(totals["figures"], totals["with_figures"]),
            f"{totals['median_seconds']:.1f}",
            f"{totals['mean_prompt_tokens']} / {totals['mean_completion_tokens']}",
        )
    return table


def as_line(outcome: Outcome) -> str:
    """The verdict; and, after a miss, what the model did."""
    missed = next((name for name, right in asdict(outcome.marks).items() if right is False), None)
    if missed is None:
        return f"right: {outcome.case.say}"
    calls = " ".join(f"{c.name}({compact_json(c.arguments)})" for c in outcome.answer.tools)
    return f"wrong {missed}: {outcome.case.say}\n    {calls or 'no call'} → {outcome.answer.text!r}"


def _groups(outcomes: Sequence[Outcome]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.case.topic, []).append(outcome)
    held_out = [outcome for outcome in outcomes if outcome.case.held_out]
    if 0 < len(held_out) < len(outcomes):
        groups["held_out"] = held_out
    return groups | {"all": list(outcomes)}


def _totals(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    return {
        "requests": len(outcomes),
        "tool": sum(o.marks.tool for o in outcomes),
        "arguments": sum(o.marks.arguments for o in outcomes),
        "with_figures": sum(o.marks.figures is not None for o in outcomes),
        "figures": sum(o.marks.figures is True for o in outcomes),
        "median_seconds": round(median(o.seconds for o in outcomes), 2),
        "mean_prompt_tokens": round(mean(o.answer.meta.prompt_tokens for o in outcomes)),
        "mean_completion_tokens": round(mean(o.answer.meta.completion_tokens for o in outcomes)),
    }


def _share(right: int, of: int) -> str:
    return f"{right}/{of} {right / of:.0%}" if of else "-"
