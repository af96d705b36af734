"""A conversation through the real assistant, on the database under test, with scripted models."""

import json
from contextlib import asynccontextmanager

from staffdesk import Assistant
from staffdesk.llm.tokens import count_tokens
from staffdesk.memory import store
from staffdesk.persistence.tables.hr import people
from staffdesk.testing import ScriptedModel


def notes(**keys):
    written = {
        "session_memory": "the present",
        "compact_summary": "the story",
        "summary": "a block",
    }
    return json.dumps({**written, **keys}, ensure_ascii=False)


class Talk:
    def __init__(self, assistant, model, summariser):
        self.assistant, self.model, self.summariser = assistant, model, summariser
        self.id, self.rounds = None, 0

    async def say(self, *texts, settle=True):
        for text in texts:
            answer = await self.assistant.ask("E001", text, self.id)
            self.id, self.rounds = answer.conversation_id, self.rounds + 1
            if settle:
                await self.assistant.memory_settled()
        return answer

    async def until(self, last_round):
        await self.say(*(f"Remark number r{n}r." for n in range(self.rounds + 1, last_round + 1)))

    async def memory(self):
        return await self.assistant.database.read(store.overview, "E001", self.id)

    @property
    def prompt(self):
        return "\n".join(message.content for message in self.model.prompts[-1])

    def memory_tokens(self, prompt):
        """Counted afresh, less the instructions and the question."""
        system, *window, question = prompt
        _, opening, settled = system.content.rpartition("\n<memory>\n")
        preface = question.content[: question.content.index("</memory>")]
        calls = [
            c["name"] + json.dumps(c["args"]) for m in window for c in getattr(m, "tool_calls", ())
        ]
        parts = [settled if opening else "", preface, *calls, *(m.content for m in window)]
        return sum(map(count_tokens, parts))


@asynccontextmanager
async def talking(settings, *, model=None, summariser=None, tools=(), **changes):
    model = model or ScriptedModel(default="Understood.")
    summariser = summariser or ScriptedModel(default=notes())
    settings = settings.model_copy(update={"rate_limit": 0, "daily_tokens": 0, **changes})
    async with Assistant(settings, model=model, memory_model=summariser, tools=tools) as assistant:
        with assistant.database.writing() as connection:
            if not connection.execute(people.select()).first():
                connection.execute(people.insert(), {"id": "E001", "name": "Lin", "source": "test"})
        yield Talk(assistant, model, summariser)
