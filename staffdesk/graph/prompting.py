"""The nodes that decide what the model sees."""

from functools import lru_cache

from staffdesk.graph import prompts, transcript
from staffdesk.graph.services import Services
from staffdesk.graph.state import State, Update
from staffdesk.llm.calls import PromptMessage
from staffdesk.llm.tokens import count_tokens
from staffdesk.memory import budget, truncation
from staffdesk.memory.notes import write_notes
from staffdesk.memory.recall import Query, quote
from staffdesk.texts import catalogue

_SLACK_TOKENS = 100  # who is asking, and the date


class Prompting:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._notes = lru_cache(maxsize=256)(write_notes)  # they change only with memory work
        instructions = (catalogue(language)["prompt.instructions"] for language in ("en", "zh"))
        self._fixed_tokens = services.toolbox.schema_tokens + max(map(count_tokens, instructions))

    async def inject_memory(self, state: State) -> Update:
        """Summaries, key facts, recalled passages and the window, together within the budget."""
        turn, rules = state["turn"], self._services.rules
        question = turn.question
        notes = self._notes(turn.remembered, rules, state["language"])
        *earlier, _ = transcript.grouped(state["messages"])
        window = list(filter(None, map(transcript.as_round, earlier)))
        room = rules.budget - notes.tokens
        recent = budget.recent_rounds(window, question.round, room, rules.window_min)
        found = await self._services.recall.search(
            Query(
                employee_id=turn.employee_id,
                session_id=question.session_id,
                text=question.content,
                message_id=question.id,
                now=self._services.now(),
                window_round=min(window[0].number - 1, recent.whole_after)
                if window
                else question.round - 1,
                kept_round=recent.whole_after,
                budget=recent.left,
                erasures=turn.erasures,
                left_behind=turn.left_behind,
            )
        )
        window, recalled = budget.fit(window, recent, found, question.session_id)
        spent = {
            "limit": rules.budget,
            "summaries": notes.summary_tokens,
            "facts": notes.fact_tokens,
            "recall": sum(passage.tokens for passage in recalled),
            "window": sum(each.tokens for each in window),
        }
        return {"notes": notes, "window": window, "recalled": recalled, "budget": spent}

    async def truncate(self, state: State) -> Update:
        """Lay out the prompt. Past the limit, only the last messages stay (L3)."""
        services, language, notes = self._services, state["language"], state["notes"]
        limit = state["prompt_limit"] or services.rules.prompt_limit
        earlier = prompts.past_rounds(state["window"])
        current = prompts.current_turn(transcript.grouped(state["messages"])[-1])
        spent = state["budget"]
        tokens = self._fixed_tokens + notes.tokens + spent["recall"] + spent["window"]
        tokens += state["turn"].question.tokens + sum(map(truncation.size, current[1:]))
        truncated = tokens > limit or state["prompt_limit"] is not None

        settled, fresh, recalled = notes.settled, notes.fresh, state["recalled"]
        if state["suspects"] is not None:
            earlier, settled, fresh, recalled = [], "", "", []
        if truncated:
            recalled, room = [], limit - self._fixed_tokens - notes.tokens
            if room < notes.tokens:  # so small a model is better used on the question
                settled, fresh, room = "", "", limit - self._fixed_tokens
            earlier, current = truncation.last_messages(
                earlier, current, services.rules.keep_messages
            )
            kept = truncation.shortened([*earlier, *current], room - _SLACK_TOKENS)
            earlier, current = kept[: len(earlier)], kept[len(earlier) :]

        quoted = quote(recalled, services.zone, language) if recalled else ""
        coaching = prompts.coaching(language, services.now()) if services.coached else ""
        date = "" if coaching else prompts.today(language, services.now())
        preface = prompts.preface(language, date, fresh, quoted)
        question: PromptMessage = {"role": "user", "content": preface + current[0]["content"]}
        system = prompts.system_message(
            language, services.company_name, state["asker"], settled, coaching
        )
        prompt = [system, *earlier, question, *current[1:]]
        return {"prompt": prompt, "truncated": truncated, "recalled": recalled}
