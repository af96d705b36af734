"""Token counts by tiktoken, on Qwen's vocabulary, with no network."""

from base64 import b64decode
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution

import tiktoken

# Qwen's rule for splitting text into words before it applies the vocabulary.
_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_LONGEST_TOKEN = 16  # characters, in anything but a run of spaces or dashes


def count_tokens(text: str) -> int:
    """Text such as `<|endoftext|>` counts as the ordinary text that it is."""
    return len(_encoding().encode_ordinary(text))


def clip(text: str, tokens: int) -> str:
    """The start of `text`, at most `tokens` long, ending in an ellipsis if anything was cut."""
    start = text[: max(tokens, 0) * _LONGEST_TOKEN]  # the rest of a huge text need not be read
    encoded = _encoding().encode_ordinary(start)
    if len(encoded) <= tokens and len(start) == len(text):
        return text
    # One token for the ellipsis, and one in case the cut falls inside a character.
    return _encoding().decode(encoded[: tokens - 2], errors="ignore") + "…" if tokens > 2 else ""


def longest_that_fits(sizes: Sequence[int], tokens: int) -> int:
    """The greatest length to which texts of these sizes can be cut, so that all fit together."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := tokens // (len(sizes) - done)):
            return share
        tokens -= size
    return max(sizes, default=0)


@cache
def _encoding() -> tiktoken.Encoding:
    # tiktoken would download a vocabulary. This one ships in its maker's package.
    vocabulary = distribution("dashscope").locate_file("dashscope/resources/qwen.tiktoken")
    pairs = map(str.split, vocabulary.read_text().splitlines())
    ranks = {b64decode(token): int(rank) for token, rank in pairs}
    return tiktoken.Encoding("qwen", pat_str=_WORDS, mergeable_ranks=ranks, special_tokens={})
