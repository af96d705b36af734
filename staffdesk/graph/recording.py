"""The nodes that keep state and rows in step: at the start of a turn, and at its end."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, AnyMessage, RemoveMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.runtime import Runtime

from staffdesk.errors import Conflict, Invalid, Unavailable
from staffdesk.graph import transcript
from staffdesk.graph.admission import admit_directly
from staffdesk.graph.events import Meta
from staffdesk.graph.live import live_turn
from staffdesk.graph.prompts import describe_asker, language_for
from staffdesk.graph.services import Services
from staffdesk.graph.state import Context, State, Update
from staffdesk.llm.failures import ModelFailure
from staffdesk.llm.tokens import count_tokens
from staffdesk.memory.due import what_is_due
from staffdesk.memory.rounds import by_round, round_of
from staffdesk.persistence import messages, moderation, rounds
from staffdesk.persistence.messages import Message, Status
from staffdesk.persistence.rounds import Admitted

PARAGRAPH = "\n\n"
_MOST_ROUNDS = 100  # in state, however far the summaries have fallen behind


@dataclass(frozen=True)
class Recording:
    services: Services

    async def load_session(self, state: State, runtime: Runtime[Context]) -> Update:
        """Commit the question, unless the service already has, and bring the window up to date."""
        # An enclosing agent may have added to the question, as it handed it over.
        *groups, (asked, *added) = transcript.grouped(state["messages"] or [AIMessage("")])
        if asked.type != "human" or transcript.newest_stamp(added):
            raise Invalid("blank_message")
        earlier = [message for group in groups for message in group]
        if live := live_turn(runtime):
            person, turn = live.person, live.admitted
        else:
            person = await asyncio.to_thread(self.services.employee, self.services.asking(runtime))
            turn = await admit_directly(
                self.services, person.id, [*earlier, asked], state.get("conversation_id")
            )
        window = await self._window(earlier, turn)
        question = transcript.stamped(asked, turn.question, turn)
        return {
            "messages": _changes([*earlier, *added], window, question),
            "conversation_id": turn.question.session_id,
            "turn": turn,
            "asker": describe_asker(person),
            "language": language_for([*window, question]),
            "tool_rounds": 0,
            "usage": [],
            "prompt_limit": None,
            "suspects": None,
            "error": None,
        }

    async def _window(self, earlier: Sequence[AnyMessage], turn: Admitted) -> list[AnyMessage]:
        question, base = turn.question, turn.remembered.context.window_base_round
        after = max(base, question.round - 1 - _MOST_ROUNDS)
        groups = transcript.groups_of((question.session_id, *turn.left_behind), earlier)
        seen = transcript.newest_stamp(earlier)
        if (
            seen
            and (seen["message_id"], seen["erasures"]) == (turn.previous_id, turn.erasures)
            and seen["window_base"] <= base
            and seen["round"] < question.round
        ):
            return [m for group in groups if _round(group) > after for m in group]
        if question.round == 1:
            return []
        rows = await self.services.database.read(
            messages.in_rounds, question.session_id, after, question.round - 1
        )
        held = {_round(group): group for group in groups}
        return [
            message
            for pair in by_round(rows)
            for message in transcript.from_rows(pair, turn, held.get(pair[0].round, ()))
        ]

    async def persist_messages(self, state: State, runtime: Runtime[Context]) -> Update:
        """One transaction: the answer with its tool exchanges, the usage, and what falls due."""
        turn, spent, live = state["turn"], state["usage"], live_turn(runtime)
        write, now = self.services.database.write, self.services.now()
        patiently = self.services.database.write_patiently
        if error := state["error"]:
            await patiently(rounds.store_failure, turn, spent, error == "model_moderation", now)
            raise ModelFailure(error)
        if suspects := state["suspects"]:  # without them, the question was accepted
            await patiently(moderation.set_aside, turn.employee_id, suspects)

        *earlier, current = transcript.grouped(state["messages"])
        answer = self._answer(state, current)
        due = self._due(turn, earlier, answer)
        outcome = (turn, answer, spent, bool(due), now)
        try:
            stored = await write(rounds.store_answer, *outcome)
        except Unavailable:  # the answer has been read, and paid for
            stored = await patiently(rounds.store_answer_once, *outcome)
        update: Update = {"memory_due": due}
        if stored is None and not live:  # a fork of a turn that was answered before
            turn = await write(rounds.reopen_in_a_copy, turn, now)
            stored = await write(rounds.store_answer, turn, answer, [], bool(due), now)
        if stored is None:
            raise Conflict("turn_lost")
        if live:
            live.stored = Meta(
                stored.session_id,
                turn.question.id,
                stored.id,
                stored.status,
                sum(spend.prompt_tokens for spend in spent),
                sum(spend.completion_tokens for spend in spent),
                state["budget"],
            )
        update["messages"] = [transcript.stamped(current[-1], stored, turn)]
        update["conversation_id"] = stored.session_id
        return update

    def _answer(self, state: State, current: Sequence[AnyMessage]) -> Message:
        """Everything that the model said in this turn, as it was streamed."""
        question, now = state["turn"].question, self.services.now()
        text = PARAGRAPH.join(str(m.content) for m in current if m.type == "ai" and m.content)
        day = now.date().isoformat()
        exchanges = [transcript.as_exchange(*use, day) for use in transcript.tool_uses(current)]
        recalled = list(dict.fromkeys(passage.message_id for passage in state["recalled"]))
        outcome = state["outcome"]
        status: Status = outcome if outcome in ("stopped", "cut_off") else "complete"
        return Message(
            0,
            question.session_id,
            question.round,
            "ASSISTANT",
            text,
            count_tokens(text),
            now,
            status,
            exchanges=exchanges or None,
            recalled=recalled or None,
            budget=state["budget"],
        )

    def _due(
        self, turn: Admitted, earlier: Sequence[Sequence[AnyMessage]], answer: Message
    ) -> list[str]:
        current = round_of([turn.question, answer])
        if current.is_filler:
            return []
        window = [*filter(None, map(transcript.as_round, earlier)), current]
        work = what_is_due(turn.remembered, window, current.number, self.services.rules)
        return (work.names or ["window"]) if work else []

    async def compress_memory(self, state: State) -> Update:
        """Hand what is due to the compaction graph. The turn does not wait for it."""
        if state["memory_due"]:
            self.services.worker.wake(state["conversation_id"])
        return {"memory_queued": state["memory_due"]}


def _round(group: Sequence[AnyMessage]) -> int:
    stamp = transcript.stamp_of(group[0])
    return stamp["round"] if stamp else 0


def _changes(
    earlier: list[AnyMessage], window: list[AnyMessage], question: AnyMessage
) -> list[AnyMessage]:
    if window == earlier:
        return [question]
    everything: AnyMessage = RemoveMessage(REMOVE_ALL_MESSAGES)  # type: ignore[assignment]
    return [everything, *window, question]
