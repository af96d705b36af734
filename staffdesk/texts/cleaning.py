"""The one change made to what users and models write, so that it can be streamed and stored."""

import re

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def clean(text: str) -> str:
    """CR and CRLF become LF, since SSE cannot carry them. NUL and lone surrogates, which
    databases refuse, become U+FFFD. Everything else stays exact."""
    return _UNSTORABLE.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
