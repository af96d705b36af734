"""Works out what a memory call changes: summaries, watermarks, facts and retention. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from staffdesk.llm.tokens import clip, count_tokens
from staffdesk.memory import facts, retention
from staffdesk.memory.due import Fold, Merge
from staffdesk.memory.retention import Retention
from staffdesk.memory.rules import Rules
from staffdesk.memory.summariser import Written, summary_tokens
from staffdesk.persistence.contexts import Context, Fact, Level, Remembered, Summary
from staffdesk.persistence.messages import Message

_SAME = 0.8


@dataclass(frozen=True)
class Revision:
    context: Context
    retention: Retention
    summary: Summary | None = None
    merging: tuple[Summary, ...] = ()
    facts: tuple[Fact, ...] = ()
    superseded: tuple[int, ...] = ()


def fold_in(
    fold: Fold,
    written: Written,
    remembered: Remembered,
    rows: Sequence[Message],
    known: Sequence[Fact],
    rules: Rules,
) -> Revision:
    """`rows` are the messages of the open micro block, and `known` the facts on record."""
    context = remembered.context
    shown = [row for row in rows if not row.excluded]
    new, superseded = facts.gather(written.facts, shown, known)
    everything = [*(replace(f, superseded=True) if f.id in superseded else f for f in known), *new]
    decisions = _standing(written.decisions, everything)
    at_stake = [*(f.text for f in everything if not f.superseded), *decisions]
    texts = (written.compact_summary, written.summary)
    kept = retention.measure(at_stake, texts) if written.compact_summary else Retention()

    def advance(level: str, text: str) -> dict[str, object]:
        covered = [row.id for row in rows if row.round <= fold.through]
        return {
            level: text or getattr(context, level),
            f"{level}_base_message_id": getattr(context, f"{level}_base_message_id") or covered[0],
            f"{level}_range_end_message_id": covered[-1],
            f"{level}_round": fold.through,
        }

    changes: dict[str, object] = {"window_base_round": fold.window_base}
    if fold.session_memory:
        changes |= advance("session_memory", clip(written.session_memory, rules.session_tokens))
    if fold.compact_summary:
        rolling = retention.repair(written.compact_summary, kept.missing, rules.compact_tokens)
        changes |= advance("compact_summary", rolling)
    micro = None
    if fold.micro:
        changes["micro_end_round"] = fold.through
        span = (context.micro_end_round + 1, fold.through)
        micro = _summary("micro", span, written.summary, decisions, rules.micro_tokens)
    context = _counting(Context(**{**vars(context), **changes}), kept)
    return Revision(context, kept, micro, (), tuple(new), tuple(superseded))


def merge_in(
    merge: Merge, written: Written, remembered: Remembered, known: Sequence[Fact], rules: Rules
) -> Revision:
    """With nothing written, the parts themselves stand in, each cut to an equal share."""
    parts, tokens = merge.parts, summary_tokens(merge, rules)
    at_stake = _standing([decision for part in parts for decision in part.decisions], known)
    if written.summary:
        text, kept = (
            written.summary,
            retention.measure(at_stake, [written.summary, *written.decisions]),
        )
        decisions = [*_standing(written.decisions, known), *kept.missing]
    else:
        text = " ".join(clip(part.text, tokens // len(parts)) for part in parts).strip()
        kept, decisions = Retention(), at_stake
    span = (parts[0].first_round, parts[-1].last_round)
    merged = _summary(merge.level, span, text, decisions, tokens)
    return Revision(_counting(remembered.context, kept), kept, merged, parts)


def _summary(
    level: Level, span: tuple[int, int], text: str, decisions: Sequence[str], tokens: int
) -> Summary:
    listed = retention.within(decisions, max(tokens // 2, tokens - count_tokens(text)))
    spent = sum(map(count_tokens, listed))
    text = clip(text, tokens - spent)
    return Summary(level, *span, text, listed, count_tokens(text) + spent)


def _standing(decisions: Sequence[str], known: Sequence[Fact]) -> list[str]:
    """A decision that was since corrected must not be put back as if it had been lost."""

    def corrected(decision: str) -> bool:
        nearest = max(known, key=lambda fact: facts.share_found(decision, fact.text), default=None)
        return bool(
            nearest and nearest.superseded and facts.share_found(decision, nearest.text) >= _SAME
        )

    return [decision for decision in decisions if not corrected(decision)]


def _counting(context: Context, kept: Retention) -> Context:
    if not kept.checked:
        return context
    return replace(
        context,
        retention_kept=context.retention_kept + kept.kept,
        retention_checked=context.retention_checked + kept.checked,
        retention_latest=kept.rate,
    )
