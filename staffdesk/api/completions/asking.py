"""The request. Whatever else it holds (sampling, tools, a user's name) is ignored."""

from typing import Literal

from pydantic import BaseModel, Field

from staffdesk.api.completions.matching import Resent
from staffdesk.api.links import without_links
from staffdesk.api.schemas import Text
from staffdesk.errors import Invalid


class Part(BaseModel):
    type: str
    text: Text | None = None


class ClientMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Text | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(BaseModel):
    messages: list[ClientMessage] = Field(min_length=1, max_length=50_000)
    model: Text = Field("staffdesk", max_length=200)
    stream: bool | None = None
    stream_options: StreamOptions | None = None

    def dialogue(self, longest: int) -> tuple[list[Resent], str]:
        """The earlier rounds and the question. A client's system message is in neither."""
        spoken = [message for message in self.messages if message.role in ("user", "assistant")]
        if not spoken or (asked := spoken.pop()).role != "user":
            raise Invalid("no_question")
        if isinstance(asked.content, list) and any(part.text is None for part in asked.content):
            raise Invalid("text_only")
        history: list[Resent] = []
        for message in spoken:
            text = message.text[:longest]
            if message.role == "user" and text.strip():
                history.append(Resent(text))
            elif message.role == "assistant" and (text := without_links(text)).strip():
                last = history.pop() if history else Resent()
                history.append(Resent(last.question, f"{last.answer}\n\n{text}".strip()[:longest]))
        return history, asked.text
