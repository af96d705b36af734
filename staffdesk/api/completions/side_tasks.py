"""What a client asks for itself, such as a chat's title: no turn, no tools, nothing remembered."""

import re
from dataclasses import replace

from staffdesk.api.completions.asking import CompletionRequest
from staffdesk.assistant import Assistant
from staffdesk.llm.calls import Reply, Request
from staffdesk.llm.tokens import clip
from staffdesk.persistence import usage
from staffdesk.persistence.usage import Spend

MODEL = "staffdesk-tasks"

_PROMPT_TOKENS, _REPLY_TOKENS = 4000, 400
_BUILT_IN_PROMPT = re.compile(
    r"### Task:(?s:.*)<(?:chat_history|text)>"  # Open WebUI
    r"|Please generate a four to five word title|使用四到五个字"  # NextChat
)
# LobeChat sends a system message and then the chat, quoted.
_QUOTED_CHAT = re.compile(r"(?:user|assistant): (?s:.*)\n(?:user|assistant): |<chat_history>")


def is_side_task(asked: CompletionRequest) -> bool:
    """By the model that it names, or by the prompts that well-known clients come with."""
    text, roles = asked.messages[-1].text, [message.role for message in asked.messages]
    quotes_a_chat = roles == ["system", "user"] and _QUOTED_CHAT.match(text)
    return asked.model == MODEL or bool(quotes_a_chat or _BUILT_IN_PROMPT.match(text))


async def run(
    assistant: Assistant, employee_id: str, asked: CompletionRequest
) -> tuple[Reply, list[Spend]]:
    """It counts towards the employee's limits. The model sees only what the client sent."""
    await assistant.count_request(employee_id)
    *earlier, last = (message.text for message in asked.messages)
    parts = (clip(text, _PROMPT_TOKENS // 2) for text in ("\n\n".join(earlier), last))
    prompt = [{"role": "user", "content": "\n\n".join(filter(None, parts))}]
    spent: list[Spend] = []
    try:
        request = Request("memory", prompt, max_tokens=_REPLY_TOKENS)
        return await assistant.models.memory.call(request, spent), spent
    finally:
        named = [replace(spend, purpose="client_task") for spend in spent]
        await assistant.database.write(
            usage.record, employee_id, "", named, assistant.services.now()
        )
