"""Memory work for one conversation, as a graph. It runs until nothing more is due.

plan → summarise → check_retention → save → plan …
"""

import logging
from dataclasses import dataclass, replace
from typing import Literal, NotRequired, TypedDict

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from staffdesk.clock import Clock
from staffdesk.llm.calls import Request
from staffdesk.llm.client import ModelClient
from staffdesk.llm.failures import ModelFailure
from staffdesk.memory import revision, store, summariser
from staffdesk.memory.due import Fold
from staffdesk.memory.revision import Revision
from staffdesk.memory.rules import Rules
from staffdesk.memory.store import Job
from staffdesk.memory.summariser import Written
from staffdesk.persistence import usage
from staffdesk.persistence.database import Database
from staffdesk.persistence.usage import Spend

logger = logging.getLogger(__name__)

# Attempts before a block is passed over, so that it cannot stall memory for good. The summaries
# then stay as they were, and recall still reaches its messages.
_PATIENCE_WITH_A_BLOCK = 5
_PATIENCE_WITH_A_PROVIDER = 10
_ANYTHING_ELSE = Request("memory", [{"role": "user", "content": "Say OK."}])


class CompactionInput(TypedDict):
    conversation_id: str
    force: NotRequired[bool]
    """Summarise everything, whether or not a trigger has fired."""


class CompactionState(TypedDict, total=False):
    conversation_id: str
    force: bool
    job: Job | None
    written: Written
    usage: list[Spend]
    revision: Revision
    saved: bool


CompactionGraph = CompiledStateGraph[CompactionState, None, CompactionInput, CompactionState]


def build_compaction_graph(
    database: Database, model: ModelClient, rules: Rules, clock: Clock
) -> CompactionGraph:
    steps = _Steps(database, model, rules, clock)
    graph = StateGraph(CompactionState, input_schema=CompactionInput)

    graph.add_node("plan", steps.plan)
    graph.add_node("summarise", steps.summarise)
    graph.add_node("check_retention", steps.check_retention)
    graph.add_node("save", steps.save)

    graph.add_edge(START, "plan")
    graph.add_conditional_edges("plan", _anything_due, {"yes": "summarise", "no": END})
    graph.add_edge("summarise", "check_retention")
    graph.add_edge("check_retention", "save")
    graph.add_edge("save", "plan")  # also after a lost version check: read again, and retry

    return graph.compile(name="compaction")


async def _anything_due(state: CompactionState) -> Literal["yes", "no"]:
    return "yes" if state["job"] else "no"


@dataclass(frozen=True)
class _Steps:
    database: Database
    model: ModelClient
    rules: Rules
    clock: Clock

    async def plan(self, state: CompactionState) -> CompactionState:
        session_id, force = state.get("conversation_id", ""), state.get("force", False)
        return {"job": await self.database.read(store.next_job, session_id, self.rules, force)}

    async def summarise(self, state: CompactionState) -> CompactionState:
        job, spent = _job(state), list[Spend]()
        if not job.needs_a_call:
            return {"written": Written(), "usage": spent}
        request = summariser.request_for(
            job.work, job.remembered, job.to_send, self.rules, job.failures
        )
        try:
            written = summariser.read(await self.model.call(request, spent), job.work, self.rules)
        except ModelFailure as failure:
            spent[-1] = replace(spent[-1], error=failure.code)
            if not await self._block_is_to_blame(failure, job.failures + 1, spent):
                await self.database.write(
                    usage.record, job.employee_id, job.session_id, spent, self.clock()
                )
                raise
            logger.warning("A block is left unsummarised after %d attempts", job.failures + 1)
            written = Written()
        return {"written": written, "usage": spent}

    async def _block_is_to_blame(
        self, failure: ModelFailure, attempts: int, spent: list[Spend]
    ) -> bool:
        """Only if the model answers something else: an outage, however long, costs no block."""
        of_the_block = failure.of_the_prompt or failure.code in ("summary_malformed", "model_empty")
        patience = _PATIENCE_WITH_A_BLOCK if of_the_block else _PATIENCE_WITH_A_PROVIDER
        if failure.of_the_service or attempts < patience:
            return False
        try:
            await self.model.call(_ANYTHING_ELSE, spent)
        except ModelFailure:
            return False
        return True

    async def check_retention(self, state: CompactionState) -> CompactionState:
        job, written, rules = _job(state), state["written"], self.rules
        if isinstance(job.work, Fold):
            new = revision.fold_in(job.work, written, job.remembered, job.rows, job.facts, rules)
        else:
            new = revision.merge_in(job.work, written, job.remembered, job.facts, rules)
        kept = new.retention
        if len(kept.missing) > rules.retention_warning * kept.checked:
            logger.warning(
                "A summary kept %d of %d key facts and decisions; the rest were put back",
                kept.kept,
                kept.checked,
            )
        return {"revision": new}

    async def save(self, state: CompactionState) -> CompactionState:
        saved = await self.database.write(
            store.save, _job(state), state["revision"], state["usage"], self.clock()
        )
        return {"saved": saved}


def _job(state: CompactionState) -> Job:
    assert state["job"] is not None  # `plan` ends the run otherwise
    return state["job"]
