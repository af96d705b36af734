"""Rewrites the many ways of saying a date, in Chinese or English, as a few plain forms.

"+1周3" is Wednesday of next week, "-1月" last month, "+0年3月5日" 5 March of this year.
"""

import re
import unicodedata
from collections.abc import Callable
from re import Match

from staffdesk.hr.records import Half

HOLIDAYS = {
    "元旦": "New Year's Day",
    "春节": "Spring Festival",
    "清明": "Tomb-Sweeping",
    "劳动": "Labor Day",
    "端午": "Dragon Boat",
    "中秋": "Mid-Autumn",
    "国庆": "National Day",
    "圣诞": "Christmas",
}
"""Each plain form, and the words by which the calendar's English name is known."""

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "mon tue wed thu fri sat sun".split()  # noqa: SIM905
_COUNTS = "a one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_UNITS = {"day": "天", "week": "周", "month": "月", "year": "年"}
_STEPS = {"this": "+0", "current": "+0", "next": "+1", "coming": "+1", "last": "-1"}
_DIGITS = str.maketrans("零〇一二两三四五六七八九", "001223456789")

_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs?|ur)?(?:day)?\b\.?"
_UNIT = r"(day|week|month|year)s?"
_MORNING = r"上午|早上|早晨|(?<=[今明])早|\b(?:in the )?morning\b|(?:(?<!\d)|(?<=-\d\d)) am\b"
_AFTERNOON = r"下午|午后|\b(?:in the )?afternoon\b|(?:(?<!\d)|(?<=-\d\d)) pm\b"


def split_half(words: str) -> tuple[str, Half | None]:
    """The words without the half of the day that they name, and that half."""
    halves: tuple[tuple[str, Half], ...] = ((_MORNING, "am"), (_AFTERNOON, "pm"))
    for pattern, half in halves:
        rest, found = re.subn(pattern, "", words, flags=re.IGNORECASE)
        if found:
            return ("today" if rest.strip().lower() in ("", "this") else rest), half
    return words, None


def plain_words(words: str) -> str:
    text = unicodedata.normalize("NFKC", words).casefold()
    for pattern, plain in _REWRITES:
        text = re.sub(pattern, plain, text.strip())
    return text


def _chinese_number(match: Match[str]) -> str:
    tens, ten, ones = match[0].replace("廿", "二十").translate(_DIGITS).partition("十")
    return f"{tens or 1}{ones or 0}" if ten else tens


def _month(name: str) -> int:
    return _MONTHS.index(name[:3]) + 1


def _from_now(count: str, unit: str, sign: str) -> str:
    """Two weeks from now is a day; two months ago is a month."""
    return f"{sign}{int(count) * 7}天" if unit == "周" else f"{sign}{count}{unit}"


_REWRITES: tuple[tuple[str, str | Callable[[Match[str]], str]], ...] = (
    # What adds nothing: a time of day, a weekday beside a date, small words.
    (r"(?<=\d)[t ]\d\d?:\d\d[\d:.+z-]*$", ""),
    (r"\(.*\)|[,，。?!]|\b(?:the|on|of|from|for)\b|[的个份]|^[从在]|(?<=年)度|全天|假期|期间", " "),
    (r"\s+", " "),
    (r"星期|礼拜", "周"),
    (r"号", "日"),
    (r"周[日天]", "周7"),
    (r"(?<=[月年])末", "底"),
    # Holidays, before their numerals are read as numbers.
    (r"过年|(?:chinese|lunar) new year|spring festival", "春节"),
    (r"new year(?:'?s)?(?: day)?", "元旦"),
    (r"qing ?ming|tomb.sweeping", "清明"),
    (r"五一(?:劳动)?|labou?r day|may day", "劳动"),
    (r"dragon boat", "端午"),
    (r"mid.autumn", "中秋"),
    (r"(?:^|(?<=年))十一(?:长假)?$|national day|golden week", "国庆"),
    (r"christmas", "圣诞"),
    (rf"({'|'.join(HOLIDAYS)})(?:节| festival| day)?(?: holidays?| break)?", r"\1"),
    # Chinese.
    (r"[零〇一二两三四五六七八九十廿]+", _chinese_number),
    (r"(?<=[^a-z]) (?=[^a-z0-9])|(?<=[^a-z0-9]) (?=\d\d?(?!\d))", ""),
    (r"([周月年])\1", r"\1"),  # 下周周三, 今年年底
    (r"(?<=[\d日])(?<![上下这]1)周[1-7]$", ""),
    (r"^(\d+)([天周月年])[以之]?([前后])", lambda m: _from_now(m[1], m[2], "+-"[m[3] == "前"])),
    (r"^(大*)([前后])([天年])", lambda m: f"{'+-'[m[2] == '前']}{2 + len(m[1])}{m[3]}"),
    (r"^(上+|下+)1?([周月年])", lambda m: f"{'+-'['上' in m[1]]}{len(m[1])}{m[2]}"),
    (r"^(?:这1?|本|当|今)([周月年])", r"+0\1"),
    (r"^(?=[月年]底|月初)", "+0"),
    (r"^去年", "-1年"),
    (r"^明年", "+1年"),
    (r"^(\d\d)年", r"20\1年"),
    (r"^(?:今[天日]?|today|now)$", "+0天"),
    (r"^(?:明[天日]?|tomorrow)$", "+1天"),
    (r"^(?:昨[天日]|yesterday)$", "-1天"),
    # English.
    (r"day after tomorrow", "+2天"),
    (r"day before yesterday", "-2天"),
    (rf"\b({'|'.join(_COUNTS)})(?= {_UNIT})", lambda m: str(_COUNTS.index(m[1]) or 1)),
    (rf"^(\d+) {_UNIT} ago", lambda m: _from_now(m[1], _UNITS[m[2]], "-")),
    (rf"^in (\d+) {_UNIT}", lambda m: _from_now(m[1], _UNITS[m[2]], "+")),
    (rf"^(\d+) {_UNIT} (?:now|today|later)", lambda m: _from_now(m[1], _UNITS[m[2]], "+")),
    (r"^in ", ""),
    (r"\b(?:previous|past)\b", "last"),
    (r"(week|month|year) after next", lambda m: f"+2{_UNITS[m[1]]}"),
    (r"(week|month|year) before last", lambda m: f"-2{_UNITS[m[1]]}"),
    (rf"({'|'.join(_STEPS)}) (week|month|year)\b", lambda m: _STEPS[m[1]] + _UNITS[m[2]]),
    (r"^end (month|year)$", lambda m: f"+0{_UNITS[m[1]]}底"),
    (rf"^{_WEEKDAY} (?=\d|[a-z]+\.? \d)|(?<=\d) {_WEEKDAY}$", ""),
    (rf"\b{_WEEKDAY}", lambda m: f"周{_WEEKDAYS.index(m[1]) + 1}"),
    (r"weekend", "周末"),
    (r"^(?:this )?(?:up)?coming ", ""),
    (r"^next 周", "+1周"),
    (r"^周(.) ([+-]\d)周$", r"\2周\1"),
    (r"周 周", "周"),
    (r"(?<=\d)(?:st|nd|rd|th)\b", "日"),
    (rf"^(\d\d?)日?[ -]?{_MONTH}", lambda m: f"{_month(m[2])}月{m[1]}日"),
    (rf"\b{_MONTH}", lambda m: f"{_month(m[1])}月"),
    (r"^end (.+[月年](?: \d{4})?)$", lambda m: re.sub("([月年])", r"\1底", m[1])),
    (r"^(\d\d?日) ([+-]\d月)$", r"\2\1"),
    (r"^(.+)[ -](\d{4})$", lambda m: f"{m[2]}年{m[1]}" if not m[1].isascii() else m[0]),
    (r"^(.+) ([+-]\d年)$", r"\2\1"),
    (r"^(\d{4}) (?=\d\d?月)", r"\1年"),
    (r" ", ""),
)
