"""The memory call: what it asks for, and what counts as an answer."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from staffdesk.llm.calls import Reply, Request
from staffdesk.llm.failures import ModelFailure
from staffdesk.llm.tokens import clip, longest_that_fits
from staffdesk.memory.due import Fold, Merge
from staffdesk.memory.facts import KINDS, Claim
from staffdesk.memory.notes import describe
from staffdesk.memory.rules import Rules
from staffdesk.persistence.contexts import Remembered
from staffdesk.persistence.messages import Message
from staffdesk.texts import Language, language_of, say
from staffdesk.texts.cleaning import clean

_TEXT = {"type": "string"}
_FACT = {
    "type": "object",
    "properties": {"text": _TEXT, "kind": {"enum": list(KINDS)}, "replaces": _TEXT},
    "required": ["text", "kind"],
}
_SHAPES = {
    "decisions": {"type": "array", "items": _TEXT, "maxItems": 8},
    "facts": {"type": "array", "items": _FACT, "maxItems": 8},
}
_MOST_ITEMS = 20
_LIST_TOKENS = 900


@dataclass(frozen=True)
class Written:
    """What the model wrote. All empty where no call was needed, or the block was given up."""

    session_memory: str = ""
    compact_summary: str = ""
    summary: str = ""
    decisions: tuple[str, ...] = ()
    facts: tuple[Claim, ...] = ()


def request_for(
    work: Fold | Merge, remembered: Remembered, said: Sequence[Message], rules: Rules, effort: int
) -> Request:
    """`effort` counts earlier failures; each one shortens long messages further."""
    if isinstance(work, Merge):
        language = language_of(" ".join(part.text for part in work.parts))
        material = "\n".join(describe(part, language) for part in work.parts)
    else:
        language = language_of(" ".join(m.content[:200] for m in said if m.role == "USER"))
        tokens = min(4 * rules.budget, rules.prompt_limit // 2) >> min(effort, 3)
        material = _material(work, remembered, said, tokens, language)
    wanted = _lengths(work, rules)
    keys = [say(language, f"summarise.{k}", tokens=n) for k, n in wanted.items()]
    task = "summarise.merge" if isinstance(work, Merge) else "summarise.fold"
    schema = {key: _SHAPES.get(key, _TEXT) for key in wanted}
    return Request(
        "memory",
        [
            {"role": "system", "content": "\n".join([say(language, task), *keys])},
            {"role": "user", "content": material},
        ],
        schema={"type": "object", "properties": schema, "required": list(schema)},
        max_tokens=sum(wanted.values()) * 3 // 2 + _LIST_TOKENS,
    )


def read(reply: Reply, work: Fold | Merge, rules: Rules) -> Written:
    """Raises `ModelFailure` unless every summary that was asked for is there."""
    try:  # a code fence, or a sentence, around the object does no harm
        found, _ = json.JSONDecoder(strict=False).raw_decode(reply.text, reply.text.index("{"))
    except ValueError, RecursionError:
        found = {}
    wanted = _lengths(work, rules)
    texts = {key: _text(found.get(key)) for key in wanted if key not in _SHAPES}
    if reply.cut_off or not all(texts.values()):
        raise ModelFailure("summary_malformed")
    decisions, facts = (_items(found.get(key)) if key in wanted else [] for key in _SHAPES)
    return Written(
        **texts,
        decisions=tuple(text for item in decisions if (text := _text(item.get("text")))),
        facts=tuple(
            Claim(text, _text(item.get("kind")), _text(item.get("replaces")))
            for item in facts
            if (text := _text(item.get("text")))
        ),
    )


def summary_tokens(work: Fold | Merge, rules: Rules) -> int:
    if isinstance(work, Fold):
        return rules.micro_tokens
    return rules.mid_tokens if work.level == "mid" else rules.hierarchy_tokens


def _lengths(work: Fold | Merge, rules: Rules) -> dict[str, int]:
    """The keys that are due, with the length of each text."""
    wanted: dict[str, int] = {}
    if isinstance(work, Fold) and work.compact_summary:
        wanted |= {"facts": 0, "compact_summary": rules.compact_tokens}
    if isinstance(work, Fold) and work.session_memory:
        wanted["session_memory"] = rules.session_tokens
    if isinstance(work, Merge) or work.micro:
        wanted |= {"summary": summary_tokens(work, rules), "decisions": 0}
    return wanted


def _material(
    fold: Fold, remembered: Remembered, said: Sequence[Message], tokens: int, language: Language
) -> str:
    context = remembered.context
    longest = longest_that_fits([message.tokens for message in said], tokens)
    lines = (
        f"[{m.round}] {say(language, f'summarise.{m.role}')}"
        + (m.content if m.tokens <= longest else clip(m.content, longest))
        for m in said
    )
    known = remembered.facts[:_MOST_ITEMS] if fold.compact_summary else ()
    sections = {
        "earlier_summary": context.compact_summary if fold.compact_summary else "",
        "earlier_state": context.session_memory if not fold.compact_summary else "",
        "known_facts": "\n".join(f"- {fact.text}" for fact in known),
        "messages": "\n".join(lines),
    }
    return "\n\n".join(f"{say(language, f'summarise.{k}')}\n{v}" for k, v in sections.items() if v)


def _text(value: object) -> str:
    return clean(value).strip() if isinstance(value, str) else ""


def _items(value: object) -> list[dict[str, Any]]:
    listed = value[:_MOST_ITEMS] if isinstance(value, list) else []
    return [item if isinstance(item, dict) else {"text": item} for item in listed]
