"""What memory work is due. Both schedules are this one function; it does no I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

from staffdesk.memory.rounds import Round
from staffdesk.memory.rules import Rules, Trigger
from staffdesk.persistence.contexts import Level, Remembered, Summary


@dataclass(frozen=True)
class Fold:
    """One call that takes the rounds up to `through` into whichever summaries are named."""

    through: int
    session_memory: bool
    compact_summary: bool
    """Key facts are gathered along with it."""
    micro: bool
    window_base: int
    """Where the window starts afterwards. Never past what the rolling summary covers."""

    @property
    def names(self) -> list[str]:
        return [n for n in ("session_memory", "compact_summary", "micro") if getattr(self, n)]


@dataclass(frozen=True)
class Merge:
    """One call that makes a summary of the level above."""

    level: Level
    parts: tuple[Summary, ...]

    @property
    def names(self) -> list[str]:
        return [self.level]


def what_is_due(
    remembered: Remembered, rounds: Sequence[Round], last: int, rules: Rules, forced: bool = False
) -> Fold | Merge | None:
    """`last` is the newest answered round. `rounds` holds at least those of the window that fall
    before the end of the open micro block."""
    return _merge(remembered.summaries, rules) or _fold(remembered, rounds, last, rules, forced)


def _merge(summaries: Sequence[Summary], rules: Rules) -> Merge | None:
    if any(summary.level == "mid" for summary in summaries):
        return Merge("final", tuple(s for s in summaries if s.level != "micro"))
    micros = tuple(summary for summary in summaries if summary.level == "micro")
    return Merge("mid", micros[: rules.mid_micros]) if len(micros) >= rules.mid_micros else None


def _fold(
    remembered: Remembered, rounds: Sequence[Round], last: int, rules: Rules, forced: bool
) -> Fold | None:
    context = remembered.context
    base, block_end = context.window_base_round, context.micro_end_round + rules.micro_rounds
    through = min(last, block_end)
    overflowing = (
        last - context.compact_summary_round >= rules.window_min
        and sum(r.tokens for r in rounds if r.number > base) > rules.budget
    )
    stepping = last - base >= rules.window_max or overflowing
    closing = stepping or forced or (rules.eager and through == block_end)

    def wanted(watermark: int, trigger: Trigger) -> bool:
        if closing or not rules.eager:
            return closing and through > watermark
        new = [r for r in rounds if watermark < r.number <= through and not r.is_filler]
        messages = sum(1 if r.answer is None else 2 for r in new)
        return messages >= trigger.messages or sum(r.tokens for r in new) >= trigger.tokens

    fold = Fold(
        through,
        session_memory=wanted(context.session_memory_round, rules.session_trigger),
        compact_summary=wanted(context.compact_summary_round, rules.compact_trigger),
        micro=closing and through == block_end,
        window_base=max(base, min(last - rules.window_min, through)) if stepping else base,
    )
    return fold if fold.names or fold.window_base > base else None
