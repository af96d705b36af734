"""Marks an answer against its labels. No I/O, and no model as judge."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce
from typing import Any

from staffdesk.evaluation.cases import ASKED_AT, Case
from staffdesk.graph.events import ToolUsed
from staffdesk.tools.toolbox import compact_json

_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_LIST_NUMBER = re.compile(r"^\s*\d+(?:[.)]\s|、)", re.MULTILINE)
_IN_WORDS = {
    0: r"\b(?:no|none|not|never|zero)\b|n't\b|没有|零",
    1: r"\b(?:one|once)\b|一[次天个]",
    2: r"\b(?:two|twice)\b|两[次天个]",
    3: r"\bthree\b|三[次天个]",
}
_FREE_IN_A_DRAFT = ("id", "reason", "summary", "expires_at")


@dataclass(frozen=True)
class Marks:
    tool: bool
    arguments: bool
    """The right tool, and the right arguments too."""
    figures: bool | None
    """None where no tool was called or needed."""


def mark(case: Case, text: str, calls: Sequence[ToolUsed], expected: Any) -> Marks:
    """`expected` is the result of the labelled call. A model may mend a call that was refused."""
    names = {call.name for call in calls}
    if case.tool is None:
        tool = arguments = case.avoid not in names if case.avoid else not names
    else:
        tool = case.tool in names and "request_leave" not in names - {case.tool}
        arguments = tool and any(
            _means_the_same(case, call.result, expected) for call in calls if call.name == case.tool
        )
    figures = _figures_match(case, text, calls, expected) if calls or case.tool else None
    return Marks(tool, arguments, figures)


def _means_the_same(case: Case, result: Any, expected: Any) -> bool:
    if case.finds:
        return case.finds in compact_json(result)
    return bool(_essence(result) == _essence(expected))


def _essence(result: Any) -> Any:
    if draft := result.get("action"):
        return {key: value for key, value in draft.items() if key not in _FREE_IN_A_DRAFT}
    return result


def _figures_match(case: Case, text: str, calls: Sequence[ToolUsed], expected: Any) -> bool:
    """Every number in the answer has a source, and the one that was asked for is among them."""
    sources = [case.say, f"{ASKED_AT:%F}", *(compact_json(call.result) for call in calls)]
    stated = _numbers(_LIST_NUMBER.sub("", text))
    if not calls or stated - _numbers(" ".join(sources).replace(",", " ")):
        return False
    if case.figure is None:
        return True
    wanted = reduce(_step, case.figure.split("."), expected)
    in_words = wanted in _IN_WORDS and re.search(_IN_WORDS[wanted], text, re.IGNORECASE)
    return Decimal(str(wanted)) in stated or bool(in_words)


def _step(value: Any, key: str) -> Any:
    return value[int(key) if key.isdigit() else key]


def _numbers(text: str) -> set[Decimal]:
    return {Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)}
