"""What the wording of a message gives away, in English and Chinese. Pass it case-folded text."""

import re
from functools import cache
from importlib.resources import files

from staffdesk.search import terms

_ZH_ASKING = (
    "什么|怎么|怎样|如何|多少|多久|多[大远长高]|是否|有没有|是不是|能不能|为何|[哪谁啥几吗]"
)
_ZH_QUESTION = re.compile(f"{_ZH_ASKING}|？|告诉我|提醒我|总结|列出|回顾|说说")
_EN_QUESTION = re.compile(
    r"(?:[^.!,:]{0,30}[.!,:] )?(?:please )?(?:what|when|where|which|whose|who|why|how|do|does|did"
    r"|is|are|can|could|should|would|tell me|remind me|summari[sz]e|recap|list|name|describe)\b"
)
_LOOK_UP = re.compile(
    r"(?:请|帮我|麻烦|再)*(?:查|看看|看一?下)|(?:please )?(?:check|show|look up)\b"
)
_SENTENCE = 200  # characters within which an opening word makes a question, with no mark
_CLAUSE = re.compile(r"[^.!?,。！？，;；\n]+[?？]?")
_SELF = re.compile(r"(?<![帮给替])我|咱|\b(?:i|my|we|our)\b")
_YOU = re.compile(r"[你您]|\byour?\b")
_ZH_TIME = re.compile(
    r"[昨今明前后去][天年晚]|[上下这本]个?[周月星]|最近|[周期][一二三四五六日]|月[底初]"
    r"|[一二三四五六七八九十\d][月号日点年]"
)
_EN_TIME = """yesterday today tomorrow tonight ago last next recently just since week weekend month
    year monday tuesday wednesday thursday friday saturday sunday"""
_WHEN = re.compile(
    r"\b(?:when|how long|(?:what|which) (?:year|month|date|day|time))\b"
    r"|什么时候|何时|哪一?[天年]|几[号点月]|多久"
)
_HOW_MANY = re.compile(r"\bhow (?:many|much|old|long|often|far|tall)\b|多[少大高远长久]|几")
_FIGURE = re.compile(r"[\d两二三四五六七八九十百千万]")
_EN_FIGURES = "two three four five six seven eight nine ten twice dozen hundred thousand"
_LOOKING_BACK = re.compile(
    r"\b(?:i|you|we)(?: \w+)? (?:said|told|gave|mentioned|asked|talked|discussed|recommended"
    r"|suggested|decided|agreed)\b"
    r"|\bdid (?:i|you|we)(?: \w+)? (?:say|tell|give|mention|ask|talk|discuss|recommend|suggest"
    r"|decide|agree)\b"
    r"|\b(?:remember|recall|remind me|(?:earlier|previous) (?:answer|conversation|chat))"
    r"|[说提聊问讲]过|[说问讲]了些?(?:什么|啥)|提到|聊了|讨论[过了]|记得|你(?:说|推荐|建议|教|给)[我的]"
    r"|(?:之前|以前|先前|上次|上回|刚才|当时|昨天).{0,5}(?:[说问查提讲聊]|告诉|推荐|建议)"
)
_THE_START = re.compile(
    r"\b(?:first (?:question|message|thing)|at the (?:very )?(?:start|beginning))\b"
    r"|[最一]开始|最初|第一(?:个问题|句话|条消息|轮)"
)
_HEADING = re.compile(r"([^\W\d]{1,20})(?: \w{1,20})?[:：]")
_ZH_GRAMMAR = re.compile(
    f"什么时候|为什么|哪[里儿个些家种]|{_ZH_ASKING}|请问|一下|[的了呢吧啊是我你您]"
)
_NOT_WORDING = re.compile(r"[\W\d_的了呢吧啊呀哦]+")
_NOT_LETTERS = {code: None for code in range(128) if not chr(code).isalpha()}


def asks(text: str) -> bool:
    if "?" in text or (len(text) < _SENTENCE and _EN_QUESTION.match(text)):
        return True
    return not text.isascii() and _ZH_QUESTION.search(text) is not None


def requests(text: str) -> bool:
    """Whether it surely asks a question, or for something to be looked up."""
    if text.endswith((".", "。", "!", "！")) and "?" not in text and "？" not in text:
        return _LOOK_UP.match(text) is not None  # "When I was six, I lived in Oslo."
    return asks(text) or _LOOK_UP.match(text) is not None


def statements(text: str) -> list[str]:
    """The clauses of a request that tell something."""
    clauses = map(str.strip, _CLAUSE.findall(text))
    return [clause for clause in clauses if len(clause) > 4 and not requests(clause)]


def about_self(text: str) -> bool:
    return _SELF.search(text) is not None


def about_listener(text: str) -> bool:
    return _YOU.search(text) is not None


def names_a_time(text: str, its_terms: list[str]) -> bool:
    in_chinese = not text.isascii() and _ZH_TIME.search(text) is not None
    return in_chinese or not _terms_of(_EN_TIME).isdisjoint(its_terms)


def asks_when(text: str) -> bool:
    return _WHEN.search(text) is not None


def gives_a_figure(text: str, its_terms: list[str]) -> bool:
    return _FIGURE.search(text) is not None or not _terms_of(_EN_FIGURES).isdisjoint(its_terms)


def asks_how_many(text: str) -> bool:
    return _HOW_MANY.search(text) is not None


def looks_back(text: str) -> bool:
    """Whether it is about something said earlier, as against how things stand now."""
    return _LOOKING_BACK.search(text) is not None


def about_the_start(text: str) -> bool:
    return _THE_START.search(text) is not None


def heading(text: str) -> frozenset[str]:
    """The terms of a label in front: a subject ("Budget: ...") or a quoted speaker's name."""
    label = _HEADING.match(text)
    return frozenset(terms(label[1], characters=True) if label else ())


def wording(text: str) -> int:
    """Equal for texts that differ only in numbers, punctuation and particles."""
    letters = text.translate(_NOT_LETTERS) if text.isascii() else _NOT_WORDING.sub("", text)
    return hash(letters or text)  # bare numbers have no wording in common


def indexed_terms(text: str) -> list[str]:
    """With single characters, the starts of words, and topics, which match a paraphrase."""
    found = terms(text, characters=True)
    topics = _topics()
    found += [f"{term[:4]}*" for term in found if len(term) >= 4]
    return found + [topic for term in topics.keys() & found for topic in topics[term]]


def sought_terms(question: str) -> list[str]:
    return list(dict.fromkeys(indexed_terms(_ZH_GRAMMAR.sub(" ", question))))


@cache
def _terms_of(words: str) -> frozenset[str]:
    return frozenset(terms(words))


@cache
def _topics() -> dict[str, list[str]]:
    topics: dict[str, list[str]] = {}
    lines = (files(__package__) / "topics.txt").read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(line for line in lines if not line.startswith("#")):
        for term in set(terms(line)):
            topics.setdefault(term, []).append(f"#{number}")
    return topics
