"""What is remembered of a conversation: its context row, its summaries and its key facts."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from sqlalchemy import Connection, Row, bindparam, case, select

from staffdesk.persistence.tables.chat import contexts, facts, summaries

Level = Literal["micro", "mid", "final"]


@dataclass(frozen=True)
class Context:
    """A summary's `base` is the first message that it covers, and its `range_end` the last."""

    version: int = 0
    session_memory: str = ""
    session_memory_base_message_id: int | None = None
    session_memory_range_end_message_id: int | None = None
    session_memory_round: int = 0
    compact_summary: str = ""
    compact_summary_base_message_id: int | None = None
    compact_summary_range_end_message_id: int | None = None
    compact_summary_round: int = 0
    window_base_round: int = 0
    micro_end_round: int = 0
    retention_kept: int = 0
    retention_checked: int = 0
    retention_latest: float | None = None


@dataclass(frozen=True)
class Summary:
    level: Level
    first_round: int
    last_round: int
    text: str
    decisions: tuple[str, ...]
    tokens: int
    merged: bool = False


@dataclass(frozen=True)
class Fact:
    id: int
    message_id: int
    round: int
    kind: str
    text: str
    tokens: int
    superseded: bool = False


@dataclass(frozen=True)
class Remembered:
    """All that a prompt can draw on. Its size does not grow with the conversation."""

    context: Context = Context()
    summaries: Sequence[Summary] = field(default=(), hash=False)
    """Those not yet merged, oldest first."""
    facts: Sequence[Fact] = field(default=(), hash=False)
    """Those that stand, the most important first."""


_FACTS_AT_HAND = 60
_CONTEXT = select(*(contexts.c[each.name] for each in fields(Context))).where(
    contexts.c.session_id == bindparam("id")
)
_SUMMARIES = (
    select(*(summaries.c[each.name] for each in fields(Summary)))
    .where(summaries.c.session_id == bindparam("id"))
    .order_by(summaries.c.first_round, summaries.c.last_round.desc())
)
_FACTS = select(*(facts.c[each.name] for each in fields(Fact))).where(
    facts.c.session_id == bindparam("id")
)
_OPEN_SUMMARIES = _SUMMARIES.where(~summaries.c.merged)
_IMPORTANCE = case({"identity": 0, "question": 2}, value=facts.c.kind, else_=1)
_STANDING_FACTS = (
    _FACTS.where(~facts.c.superseded).order_by(_IMPORTANCE, facts.c.id.desc()).limit(_FACTS_AT_HAND)
)


def create(connection: Connection, session_id: str) -> None:
    idle = {"due_marks": 0, "forced": False, "failures": 0}
    connection.execute(contexts.insert(), {"session_id": session_id, **vars(Context()), **idle})


def load(connection: Connection, session_id: str) -> Remembered:
    """Read it under the owner's lock, or check its version later: the parts change together."""
    this = {"id": session_id}
    row = connection.execute(_CONTEXT, this).first()
    if row is None or row.version == 0:
        return Remembered()
    return Remembered(
        Context(*row),
        tuple(_summary(row) for row in connection.execute(_OPEN_SUMMARIES, this)),
        tuple(Fact(*row) for row in connection.execute(_STANDING_FACTS, this)),
    )


def all_summaries(connection: Connection, session_id: str) -> list[Summary]:
    return [_summary(row) for row in connection.execute(_SUMMARIES, {"id": session_id})]


def all_facts(
    connection: Connection, session_id: str, first_round: int = 0, last_round: int = 2**31 - 1
) -> list[Fact]:
    query = _FACTS.where(facts.c.round.between(first_round, last_round)).order_by(facts.c.id)
    return [Fact(*row) for row in connection.execute(query, {"id": session_id})]


def replace(connection: Connection, session_id: str, context: Context) -> bool:
    """The optimistic lock: false, with nothing changed, unless the version is still the same."""
    unchanged = contexts.update().filter_by(session_id=session_id, version=context.version)
    values = {**vars(context), "version": context.version + 1, "failures": 0}
    return connection.execute(unchanged, values).rowcount == 1


def add_summary(
    connection: Connection, session_id: str, summary: Summary, merging: Sequence[Summary] = ()
) -> None:
    """A new final summary takes the place of the old; anything else that is merged is kept."""
    for part in merging:
        key = {"session_id": session_id, "level": part.level, "first_round": part.first_round}
        if part.level == summary.level:
            connection.execute(summaries.delete().filter_by(**key))
        else:
            connection.execute(summaries.update().filter_by(**key).values(merged=True))
    connection.execute(summaries.insert(), {"session_id": session_id, **vars(summary)})


def add_facts(
    connection: Connection, session_id: str, new: Sequence[Fact], superseded: Collection[int]
) -> None:
    if superseded:
        old = (facts.c.session_id == session_id) & facts.c.id.in_(superseded)
        connection.execute(facts.update().where(old).values(superseded=True))
    if new:
        rows = [{k: v for k, v in vars(fact).items() if k != "id"} for fact in new]
        connection.execute(facts.insert().values(session_id=session_id), rows)


def copy(connection: Connection, source: str, target: str, ids: Mapping[int, int]) -> None:
    """Spare a branch from summarising it all again, unless that would bring along a message
    which it lacks. `ids` gives each message's copy."""
    context = vars(load(connection, source).context)
    marks = {name: old for name, old in context.items() if name.endswith("message_id") and old}
    known = all_facts(connection, source)
    if {*marks.values(), *(fact.message_id for fact in known)} <= ids.keys():
        moved = {name: ids[old] for name, old in marks.items()}
        connection.execute(contexts.update().filter_by(session_id=target), context | moved)
        for summary in all_summaries(connection, source):
            add_summary(connection, target, summary)
        theirs = [dataclasses.replace(fact, message_id=ids[fact.message_id]) for fact in known]
        add_facts(connection, target, theirs, ())


def start_over(connection: Connection, session_id: str, without_facts: Collection[int]) -> None:
    """Drop those facts and every summary, and move the watermarks back to the beginning."""
    fresh = {**vars(Context()), "version": contexts.c.version + 1, "failures": 0}
    connection.execute(contexts.update().filter_by(session_id=session_id).values(fresh))
    connection.execute(summaries.delete().filter_by(session_id=session_id))
    gone = (facts.c.session_id == session_id) & facts.c.id.in_(without_facts)
    connection.execute(facts.delete().where(gone))


def _summary(row: Row[Any]) -> Summary:
    return Summary(**{**row._mapping, "decisions": tuple(row.decisions)})
