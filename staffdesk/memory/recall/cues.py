"""What the wording of a message gives away, in English and Chinese. Pass it case-folded text."""

import re

from staffdesk.search import terms

_ZH_ASKING = (
    "什么|怎么|怎样|如何|多少|多久|多[大远长高]|是否|有没有|是不是|能不能|为何|[哪谁啥几吗]"
)
_ASKING = re.compile(
    rf"[?？]|{_ZH_ASKING}|告诉我|提醒我|总结|列出|回顾|说说"
    r"|(?:^|[.!:,] )(?:what|when|where|which|who|whose|why|how)\b[^.!]*\.?$"
    r"|^(?:do|does|did|is|are|was|were|can|could|should|would)\b"
    r"|\b(?:(?:tell|remind) me|summari[sz]e|recap)\b|^(?:please )?(?:list|name|describe)\b"
)
_CLAUSE = re.compile(r"[^.!?。！？，;；\n]+[?？]?")
_SELF = re.compile(r"(?<![帮给替])我|咱|\b(?:i|my|we|our)\b")
_YOU = re.compile(r"[你您]|\byour?\b")
_TIME = re.compile(
    r"\b(?:\w+day|tomorrow|tonight|ago|last|next|recently|just|since|week\w*|months?|years?)\b"
    r"|[昨今明前后去][天年晚]|[上下这本]个?[周月星]|最近|[周期][一二三四五六日]|月[底初]"
    r"|[一二三四五六七八九十\d][月号日点年]"
)
_WHEN = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:year|month|date|day|time))\b"
    r"|什么时候|何时|哪一?[天年]|几[号点月]|多久"
)
_LOOKING_BACK = re.compile(
    r"\b(?:i|you|we)(?: \w+)? (?:said|told|gave|mentioned|asked|talked|discussed|recommended"
    r"|suggested|decided|agreed)\b"
    r"|\bdid (?:i|you|we)(?: \w+)? (?:say|tell|give|mention|ask|talk|discuss|recommend|suggest"
    r"|decide|agree)\b"
    r"|\b(?:remember|recall|remind me|(?:earlier|previous) (?:answer|conversation|chat))"
    r"|[说提聊问讲]过|提到|聊了|讨论[过了]|记得|你(?:说|推荐|建议|教|给)我?的"
    r"|(?:之前|以前|先前|上次|上回|刚才|当时|昨天).{0,5}(?:[说问查提讲聊]|告诉|推荐|建议)"
)
_HEADING = re.compile(r"([^\W\d]{1,20})(?: \w{1,20})?[:：]")
_ZH_GRAMMAR = re.compile(
    f"什么时候|为什么|哪[里儿个些家种]|{_ZH_ASKING}|请问|一下|[的了呢吧啊是我你您]"
)
_NOT_WORDING = re.compile(r"[\W\d_的了呢吧啊呀哦]+")


def asks(text: str) -> bool:
    return _ASKING.search(text) is not None


def only_asks(text: str) -> bool:
    """Whether a message that asks has no clause that tells anything."""
    return all(asks(clause.strip()) for clause in _CLAUSE.findall(text) if len(clause) > 5)


def confides(text: str) -> bool:
    """Whether a message that asks also says something about its writer."""
    return any(about_self(clause) and not asks(clause) for clause in _CLAUSE.findall(text))


def about_self(text: str) -> bool:
    return _SELF.search(text) is not None


def about_listener(text: str) -> bool:
    return _YOU.search(text) is not None


def names_a_time(text: str) -> bool:
    return _TIME.search(text) is not None


def asks_when(text: str) -> bool:
    return _WHEN.search(text) is not None


def looks_back(text: str) -> bool:
    """Whether it is about something said earlier, as against how things stand now."""
    return _LOOKING_BACK.search(text) is not None


def heading(text: str) -> str | None:
    """The term of a label in front: a subject ("Budget: ...") or a quoted speaker's name."""
    label = _HEADING.match(text)
    return next(iter(terms(label[1])), None) if label else None


def wording(text: str) -> int:
    """Equal for texts that differ only in numbers, punctuation and particles."""
    return hash(_NOT_WORDING.sub("", text))


def indexed_terms(text: str) -> list[str]:
    """With single characters and the starts of words, which partly match a paraphrase."""
    found = terms(text, characters=True)
    return found + [f"{term[:4]}*" for term in found if len(term) >= 4]


def sought_terms(question: str) -> list[str]:
    return list(dict.fromkeys(indexed_terms(_ZH_GRAMMAR.sub(" ", question))))
