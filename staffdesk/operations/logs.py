"""One JSON object a line, with the request's id and nothing that anyone wrote.

An exception's text may quote a message, and so may another library's log line. So an exception is
logged as its type and its frames, and a library's line as the place that it came from.
"""

import json
import logging
import re
import sys
from contextvars import ContextVar
from datetime import UTC, datetime
from traceback import walk_tb
from typing import Any

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_TRUSTED = ("staffdesk", "uvicorn")
_DEEPEST_CAUSE = 5
_WARNED_AT = re.compile(r".*?:\d+: \w+")  # file, line and category


def configuration(level: str) -> dict[str, Any]:
    """For `logging.config.dictConfig`, which uvicorn runs in each worker."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "handlers": {"stderr": {"()": _handler}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {name: {"level": level.upper()} for name in _TRUSTED},
    }


def _handler() -> logging.Handler:
    logging.captureWarnings(True)
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(for_a_person=sys.stderr.isatty()))
    return handler


class Lines(logging.Formatter):
    def __init__(self, for_a_person: bool = False) -> None:
        super().__init__()
        self._for_a_person = for_a_person

    def format(self, record: logging.LogRecord) -> str:
        trusted = record.name.partition(".")[0] in _TRUSTED
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage().strip()
            if trusted
            else f"Withheld; see {_place(record)}",
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line["exception"] = _outline(record.exc_info[1])
        if self._for_a_person:
            del line["logger"], line["process"]
            return " ".join(str(value) for value in line.values() if value is not None)
        return json.dumps(line)


def _place(record: logging.LogRecord) -> str:
    if record.name == "py.warnings" and (warned := _WARNED_AT.match(record.getMessage())):
        return warned[0]
    return f"{record.pathname}:{record.lineno}"


def _outline(error: BaseException, depth: int = 0) -> dict[str, Any]:
    frames = [f"{f.f_code.co_filename}:{line}" for f, line in walk_tb(error.__traceback__)]
    inner = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else None
    cause = (inner or error.__cause__ or error.__context__) if depth < _DEEPEST_CAUSE else None
    outline = {"type": type(error).__qualname__, "frames": frames}
    return outline | ({"cause": _outline(cause, depth + 1)} if cause else {})
