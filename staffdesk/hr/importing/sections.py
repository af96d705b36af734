"""Cuts a policy document into passages, each under the heading and on the page that it has."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from staffdesk.hr.records import Passage

Page = tuple[int | None, str]

_PASSAGE_BYTES = 1500  # about 500 Chinese characters, or 250 English words
_LONGEST_HEADING_BYTES = 66
_NUMBER = "[一二三四五六七八九十百千零〇\\d]+"
_LEVELS = (
    rf"第{_NUMBER}(编|篇|部分)|(?i:part) [\dIVX]+\b",
    rf"第{_NUMBER}章|(?i:chapter) [\dIVX]+\b",
    rf"第{_NUMBER}节|(?i:section) \d+(\.\d+)*\b",
    rf"第{_NUMBER}条|(?i:article) [\dIVX]+\b",
    "[一二三四五六七八九十]+、",
    r"\d\d?[.、]? ?(?=[A-Z])|\d\d?([.、] ?| )(?=[\u3400-\u9fff])(?![年月日天个次元分小])",
    r"\d\d?\.\d\d?\.? ?(?=[A-Z\u3400-\u9fff])(?![天个元倍小])",
    r"\d\d?\.\d\d?\.\d\d?\.? ?(?=[A-Z\u3400-\u9fff])",
)
_ARTICLE = 3
_SENTENCE = re.compile(r"[。；;，：:！？]|[.!?,]$")
_PAGE_NUMBER = re.compile(r"[-—\s]*(第 ?\d+ ?页.{0,8}|(page )?\d+( ?(/|of) ?\d+)?)[-—\s]*", re.I)


def passages(document: str, pages: Sequence[Page], styled: Mapping[str, int]) -> list[Passage]:
    """`styled` has the lines that the format itself marks as headings, each with its level."""
    found: list[Passage] = []
    trail: list[tuple[int, str]] = []
    bare = False  # the last heading has had no text under it

    def add(page: int | None, lines: list[str]) -> None:
        section = " › ".join(title for _, title in trail[-2:])
        found.extend(Passage(document, section, page, text) for text in _packed(lines))

    margins = _margins(pages)
    for page, text in pages:
        body: list[str] = []
        for line in filter(None, map(str.strip, text.splitlines())):
            if page and (line in margins or _PAGE_NUMBER.fullmatch(line)):
                continue
            heading = _heading(line, styled)
            if heading is None:
                body.append(line)
                bare = False
                continue
            level, title, rest = heading
            # Short numbered lines in a row are a list, and may be all that the rule says.
            add(page, body or ([trail[-1][1]] if bare and trail[-1][0] >= level else []))
            trail = [*(above for above in trail if above[0] < level), (level, title)]
            body, bare = [rest] if rest else [], not rest
        add(page, body)
    if bare:
        add(pages[-1][0], [trail[-1][1]])
    return found


def _heading(line: str, styled: Mapping[str, int]) -> tuple[int, str, str] | None:
    """Its level, its title, and the text that follows on the same line."""
    if line in styled:
        return styled[line] - 10, line.strip("#* "), ""
    if re.search(r"(\.{4}|…{2}) ?\d+$", line):
        return None  # a line of the table of contents
    for level, pattern in enumerate(_LEVELS):
        if (found := re.match(pattern, line)) is None or (styled and level > _ARTICLE):
            continue
        words = line[found.end() :].lstrip(" \u3000.:：")
        if len(line.encode()) <= _LONGEST_HEADING_BYTES and not _SENTENCE.search(words):
            return level, line, ""
        if level == _ARTICLE and re.match(r"[\s.:：【]", line[found.end() :]):
            return level, found[0], words
    return None


def _margins(pages: Sequence[Page]) -> Collection[str]:
    """Running heads and feet: the first and last lines that most pages share."""
    lines = [text.strip().splitlines() for _, text in pages]
    edges = Counter(line.strip() for page in lines for line in {*page[:1], *page[-2:]})
    return {line for line, pages_with in edges.items() if pages_with > max(2, len(pages) / 2)}


def _packed(lines: list[str]) -> Iterator[str]:
    passage = ""
    # A PDF breaks Chinese lines anywhere, and a word that is cut in two could not be found.
    text = re.sub(r"(?<=[^\n]{24}[\u3400-\u9fff，、])\n(?=[\u3400-\u9fff])", "", "\n".join(lines))
    for sentence in re.findall(
        r"(?s).{1,500}?(?:[。！？]\s*|[.!?]\s+|\Z)|.{1,500}(?:\s|\Z)|.{500}", text
    ):
        if passage and len((passage + sentence).encode()) > _PASSAGE_BYTES:
            yield passage.strip()
            passage = ""
        passage += sentence
    if passage.strip():
        yield passage.strip()
