"""Writes what is remembered as text for the prompt, each part within its share of the budget."""

from collections.abc import Sequence
from dataclasses import dataclass

from staffdesk.llm.tokens import clip, count_tokens
from staffdesk.memory.rules import Rules
from staffdesk.persistence.contexts import Fact, Remembered, Summary
from staffdesk.texts import Language, say

_SHORTEST_SUMMARY = 30  # tokens
_FRAME_TOKENS = 60  # the tags and notices around the notes, and the heading of recall


@dataclass(frozen=True)
class Notes:
    settled: str
    """Changes only when the window steps, so it goes early, in the cached part of the prompt."""
    fresh: str
    summary_tokens: int
    fact_tokens: int

    @property
    def tokens(self) -> int:
        return self.summary_tokens + self.fact_tokens + _FRAME_TOKENS


def write_notes(remembered: Remembered, rules: Rules, language: Language) -> Notes:
    context = remembered.context

    def section(name: str, text: str) -> str:
        return f"{say(language, f'memory.{name}')}\n{text}" if text else ""

    def fact_section(name: str, settled: bool) -> str:
        these = (f for f in facts if (f.round <= context.window_base_round) == settled)
        return section(name, "\n".join(f"- {fact.text}" for fact in these))

    facts = _facts(remembered.facts, rules.fact_tokens)
    hierarchy = section("hierarchy", _hierarchy(remembered.summaries, rules, language))
    rolling = section("compact_summary", clip(context.compact_summary, rules.compact_tokens))
    present = section("session_memory", clip(context.session_memory, rules.session_tokens))
    old, new = fact_section("facts", True), fact_section("new_facts", False)
    return Notes(
        settled="\n".join(filter(None, (hierarchy, rolling, old))),
        fresh="\n".join(filter(None, (present, new))),
        summary_tokens=sum(map(count_tokens, (hierarchy, rolling, present))),
        fact_tokens=sum(map(count_tokens, (old, new))),
    )


def _hierarchy(summaries: Sequence[Summary], rules: Rules, language: Language) -> str:
    """The oldest first, if not all fit: the rolling summary and the window lean to the newest."""
    lines, left = [], rules.hierarchy_tokens
    for summary in summaries:
        if summary.text and left >= _SHORTEST_SUMMARY:
            lines.append(clip(describe(summary, language), left))
            left -= count_tokens(lines[-1]) + 1
    return "\n".join(lines)


def describe(summary: Summary, language: Language) -> str:
    line = f"[{summary.first_round}-{summary.last_round}] {summary.text}"
    if untold := [decision for decision in summary.decisions if decision not in summary.text]:
        line += say(language, "memory.decisions", decisions="; ".join(untold))
    return line


def _facts(by_importance: Sequence[Fact], tokens: int) -> list[Fact]:
    """Whole facts only, in the order in which they were said."""
    chosen = []
    for fact in by_importance:
        if (cost := fact.tokens + 3) <= tokens:
            chosen.append(fact)
            tokens -= cost
    return sorted(chosen, key=lambda fact: (fact.message_id, fact.id))
