"""Key facts: the model points them out, and the user's own words are what is kept. No I/O."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from staffdesk.llm.tokens import clip, count_tokens
from staffdesk.persistence.contexts import Fact
from staffdesk.persistence.messages import Message
from staffdesk.search import terms

KINDS = ("identity", "preference", "decision", "question")

_LONGEST_FACT = 80  # tokens
# Shares of one text's terms that are found in another.
_GROUNDED = 0.5
_SAME_SUBJECT = 0.3
_RELATED = 0.15
_SENTENCE = re.compile(r"(?<=[。！？；\n])|(?<=[.!?;])\s+")
_CORRECTION = re.compile(
    r"改成|改为|改到|改用|改去|改在|换成|换到|更正|纠正|说错|不再|改主意|调到|搬到"
    r"|\b(correction|instead|no longer|changed?|switch(ed)?|moved|scratch that|actually)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Claim:
    """A fact as the model gave it."""

    text: str
    kind: str = "decision"
    replaces: str = ""


def share_found(text: str, within: str | set[str]) -> float:
    """How much of `text`'s wording occurs in another text, or among its terms."""
    wanted = set(terms(text, characters=True))
    there = within if isinstance(within, set) else set(terms(within, characters=True))
    return len(wanted & there) / len(wanted) if wanted else 0


def gather(
    claims: Sequence[Claim], said: Sequence[Message], known: Sequence[Fact]
) -> tuple[list[Fact], list[int]]:
    """The new facts, and the ids of the known ones that they supersede.

    A claim that the user never made is dropped: it is an invention, or a record from an answer.
    """
    grounded = [(fact, claim) for claim in claims if (fact := _in_their_words(claim, said))]
    facts = list(known)
    for fact, claim in sorted(grounded, key=lambda pair: pair[0].message_id):
        same = (f for f in facts if f.message_id == fact.message_id or not f.superseded)
        if any(fact.text in f.text for f in same):
            continue
        if old := _corrected(fact, claim, facts):
            facts[facts.index(old)] = replace(old, superseded=True)
            fact = replace(fact, kind=old.kind)
        facts.append(fact)
    superseded = [now.id for now, before in zip(facts, known, strict=False) if now != before]
    return facts[len(known) :], superseded


def _in_their_words(claim: Claim, said: Sequence[Message]) -> Fact | None:
    theirs = [message for message in reversed(said) if message.role == "USER"]
    found = next(((claim.text, m) for m in theirs if claim.text in m.content), None)
    if found is None:
        sentences = [(s.strip(), m) for m in theirs for s in _SENTENCE.split(m.content)]
        found = max(sentences, key=lambda pair: share_found(claim.text, pair[0]), default=None)
        if found is None or share_found(claim.text, found[0]) < _GROUNDED:
            return None
    text, message = clip(found[0], _LONGEST_FACT), found[1]
    kind = claim.kind if claim.kind in KINDS else "decision"
    return Fact(0, message.id, message.round, kind, text, count_tokens(text))


def _corrected(fact: Fact, claim: Claim, facts: Sequence[Fact]) -> Fact | None:
    """The earlier fact that the model names; or, where the user says that they are correcting
    something, the one on the same subject."""
    earlier = [f for f in facts if not f.superseded and f.message_id < fact.message_id]
    correcting = _CORRECTION.search(fact.text)
    if claim.replaces:
        named = max(earlier, key=lambda f: share_found(claim.replaces, f.text), default=None)
        # Small models name a fact at random, so it must at least share a subject or a cue.
        if (
            named
            and share_found(claim.replaces, named.text) >= _GROUNDED
            and (correcting or share_found(named.text, fact.text) > _RELATED)
        ):
            return named
    if correcting:
        nearest = max(earlier, key=lambda f: share_found(f.text, fact.text), default=None)
        if nearest and share_found(nearest.text, fact.text) >= _SAME_SUBJECT:
            return nearest
    return None
