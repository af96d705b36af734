"""Memory's transactions: read a piece of work, save its result, show it all, forget a fact."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from staffdesk.errors import NotFound
from staffdesk.memory.due import Fold, Merge, what_is_due
from staffdesk.memory.revision import Revision
from staffdesk.memory.rounds import by_round, round_of
from staffdesk.memory.rules import Rules
from staffdesk.persistence import backlog, contexts, conversations, messages, owners, usage
from staffdesk.persistence.contexts import Context, Fact, Remembered, Summary
from staffdesk.persistence.messages import Message
from staffdesk.persistence.usage import Spend

_RECENT_ROUNDS = 100  # whose corrected facts still matter to the summaries being made


@dataclass(frozen=True)
class Job:
    session_id: str
    employee_id: str
    work: Fold | Merge
    remembered: Remembered
    rows: tuple[Message, ...]
    """The open micro block, as far as the work reaches."""
    facts: tuple[Fact, ...]
    failures: int

    @property
    def needs_a_call(self) -> bool:
        """The first mid summary is the final one as it stands."""
        if isinstance(self.work, Merge):
            return sum(bool(part.text) for part in self.work.parts) > 1
        return bool(self.to_send)

    @property
    def to_send(self) -> list[Message]:
        """Only what lies past the watermark of a summary that is due."""
        if isinstance(self.work, Merge):
            return []
        context = self.remembered.context
        watermarks = {
            "session_memory": context.session_memory_round,
            "compact_summary": context.compact_summary_round,
            "micro": context.micro_end_round,
        }
        after = min((watermarks[name] for name in self.work.names), default=self.work.through)
        return [row for row in self.rows if row.round > after and not row.excluded]


@dataclass(frozen=True)
class Overview:
    context: Context
    summaries: list[Summary]
    facts: list[Fact]
    pending: bool
    recalled: list[Message]
    """What the newest answer was reminded of."""
    budget: dict[str, int] | None


def next_job(connection: Connection, session_id: str, rules: Rules, force: bool) -> Job | None:
    if (owner := conversations.owner_of(connection, session_id)) is None:
        return None
    remembered, entry = contexts.load(connection, session_id), backlog.entry(connection, session_id)
    context, last = remembered.context, messages.last_answered_round(connection, session_id)
    start = min(context.window_base_round, context.micro_end_round)
    end = max(
        context.window_base_round + rules.window_max, context.micro_end_round + rules.micro_rounds
    )
    rows = messages.in_rounds(connection, session_id, start, min(last, end))
    rounds = [round_of(pair) for pair in by_round(rows)]
    if (work := what_is_due(remembered, rounds, last, rules, force or entry.forced)) is None:
        return None
    through = work.through if isinstance(work, Fold) else 0
    block = tuple(row for row in rows if context.micro_end_round < row.round <= through)
    recent = contexts.all_facts(connection, session_id, start - _RECENT_ROUNDS, end)
    facts = sorted({*recent, *remembered.facts}, key=lambda fact: fact.id)
    return Job(session_id, owner, work, remembered, block, tuple(facts), entry.failures)


def save(
    connection: Connection, job: Job, revision: Revision, spent: Sequence[Spend], now: datetime
) -> bool:
    """False if another worker was first, or the conversation was changed or deleted meanwhile."""
    usage.record(connection, job.employee_id, job.session_id, spent, now)
    if not contexts.replace(connection, job.session_id, revision.context):
        return False
    if revision.summary:
        contexts.add_summary(connection, job.session_id, revision.summary, revision.merging)
    contexts.add_facts(connection, job.session_id, revision.facts, revision.superseded)
    return True


def overview(connection: Connection, employee_id: str, session_id: str) -> Overview:
    conversations.get(connection, employee_id, session_id)
    # Read first: if nothing is pending, then what is read next is complete.
    pending = backlog.entry(connection, session_id).pending
    last_two = messages.page(connection, session_id, 2, None)  # the last may be unanswered
    newest = [message for message in last_two if message.role == "ASSISTANT"]
    return Overview(
        contexts.load(connection, session_id).context,
        contexts.all_summaries(connection, session_id),
        contexts.all_facts(connection, session_id),
        pending,
        messages.with_ids(connection, employee_id, [i for m in newest for i in m.recalled or ()]),
        next((message.budget for message in newest), None),
    )


def compress_now(connection: Connection, employee_id: str, session_id: str, now: datetime) -> None:
    conversations.get(connection, employee_id, session_id)
    backlog.mark(connection, session_id, now, force=True)


def forget(
    connection: Connection, employee_id: str, session_id: str, fact_id: int, now: datetime
) -> None:
    """The rounds that state the fact leave the window and recall. Any summary may have reworded
    it, so all are dropped and made again from what is left."""
    owners.lock(connection, employee_id, now)
    conversations.get(connection, employee_id, session_id)
    known = contexts.all_facts(connection, session_id)
    if (fact := next((f for f in known if f.id == fact_id), None)) is None:
        raise NotFound("fact_not_found")
    stating = messages.rounds_saying(connection, session_id, fact.text.rstrip("。.!！…"))
    messages.exclude(connection, employee_id, session_id, {fact.round, *stating})
    contexts.start_over(connection, session_id, [f.id for f in known if fact.text in f.text])
    backlog.mark(connection, session_id, now, force=True)
