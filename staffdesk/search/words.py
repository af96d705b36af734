"""Text to search terms."""

import re
import threading
import unicodedata
from operator import add

import Stemmer

# Scripts that are written without spaces: Chinese characters and Japanese kana.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"
_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]+|\d+")

# Words that say how a sentence is built, not what it is about. "May" is also a month.
_GRAMMAR = frozenset(
    """a about am an and any are as at be been being both but by can could d did do does doing
    for from had has have having he her hers him his how i if in into is it its ll m me might my
    of on or our re s shall she should so some t than that the their them then there these they
    this those to us ve was we were what when where which who whom whose why will with would you
    your""".split()  # noqa: SIM905
)


class _English(threading.local):
    """A stemmer must not be shared between threads."""

    def __init__(self) -> None:
        self.stems = Stemmer.Stemmer("english").stemWords


_english = _English()


def terms(text: str, *, characters: bool = False) -> list[str]:
    """Stems of English words, numbers, and pairs of Chinese characters, in no useful order.

    Letter case and width make no difference. With `characters`, each Chinese character is a term
    too, so that 猫 finds 小猫 and 病假 partly matches 生病请假.
    """
    text = unicodedata.normalize("NFKC", text).casefold()
    found: list[str] = _english.stems([w for w in _WORD.findall(text) if w not in _GRAMMAR])
    for run in _RUN.findall(text):
        found += map(add, run, run[1:], strict=False)
        if characters or len(run) == 1:
            found += run
    return found
