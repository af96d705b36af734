"""A round is a user's message and its answer."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from staffdesk.llm.calls import ToolCall
from staffdesk.llm.tokens import clip, count_tokens
from staffdesk.persistence.messages import Message

MESSAGE_OVERHEAD = 4
"""Tokens that a chat template puts around each message."""

_FILLER = re.compile(
    r"(?:好的?|好吧|嗯|哦|噢|行|收到|知道了?|明白了?|了解|谢谢你?|多谢|继续|请继续|然后呢"
    r"|ok(?:ay)?|thanks|thank you|got it|i see|continue|go on|please|[\W_])*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Round:
    number: int
    question: str
    answer: str | None
    """None if the turn failed."""
    tokens: int
    """Its whole cost in a prompt."""
    tools: tuple[tuple[ToolCall, str], ...] = ()
    """Each call, with its result as later prompts show it."""

    @property
    def is_filler(self) -> bool:
        return len(self.question) <= 24 and bool(_FILLER.fullmatch(self.question))

    def shortened(self, tokens: int) -> Round:
        """Its opening words, in at most that many tokens."""
        room = tokens - 2 * MESSAGE_OVERHEAD
        answer = self.answer and clip(self.answer, room // 2)
        said = count_tokens(answer or "")
        question = clip(self.question, room - said)
        cost = count_tokens(question) + said + 2 * MESSAGE_OVERHEAD
        return replace(self, question=question, answer=answer, tokens=cost, tools=())


def cost_of(message: Message) -> int:
    tools = sum(exchange["tokens"] for exchange in message.exchanges or ())
    return message.tokens + tools + MESSAGE_OVERHEAD


def by_round(messages: Iterable[Message]) -> list[list[Message]]:
    """Those that may be shown to a model, grouped."""
    shown = (message for message in messages if not message.excluded)
    return [list(group) for _, group in groupby(shown, key=lambda message: message.round)]


def round_of(pair: list[Message]) -> Round:
    question, *answer = pair
    said = answer[0].content if answer else None
    return Round(question.round, question.content, said, sum(map(cost_of, pair)))
