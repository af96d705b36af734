"""Turns each provider's way of failing into one of a few errors that say what to fix."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2
import openai

from staffdesk.errors import Unavailable


class ModelFailure(Unavailable):
    """Its message never quotes the provider, who may echo a key or a prompt."""

    retry_after: float | None = None
    context_tokens: int | None = None
    """The model's limit, where a "too long" error states it."""

    @property
    def passing(self) -> bool:
        """Whether the same request may well work in a moment."""
        return self.code in ("model_busy", "model_down", "model_unreachable")

    @property
    def of_the_prompt(self) -> bool:
        """Whether the cause is in what was sent, so that no other time or model would help."""
        return self.code in ("model_too_long", "model_moderation", "model_rejected")


@dataclass(frozen=True)
class _Sign:
    code: str
    statuses: tuple[int, ...] = ()
    wording: str | None = None


# The first match wins. Wording comes first, since providers share few statuses among many causes.
_SIGNS = (
    _Sign(
        "model_moderation",
        wording="data_?inspection_?failed|content_filter|content_policy|content exists risk",
    ),
    _Sign(
        "model_too_long",
        statuses=(413,),
        wording="range of input length|context[ _](length|size|window)|(prompt|input) is too long"
        "|input too long|maximum model length",
    ),
    # DashScope's "Allocated quota exceeded" is a limit on tokens a minute, and passes.
    _Sign("model_busy", wording=r"(?<!free )allocated quota exceeded|throttling\.ratequota"),
    _Sign(
        "model_quota",
        statuses=(402,),
        wording="insufficient[ _](quota|balance)|arrearage|freetieronly|free allocated quota",
    ),
    _Sign("model_key", statuses=(401, 403)),
    _Sign("model_missing", statuses=(404,)),
    _Sign("model_busy", statuses=(429,)),
    _Sign("model_rejected", statuses=(400, 405, 415, 422)),
)
_STATED_LIMIT = re.compile(r"(?:\[1, ?|context length is |context size \(|n_ctx\W+)(\d+)")


def failure_of(error: Exception) -> ModelFailure:
    if isinstance(error, ModelFailure):
        return error
    if isinstance(error, TimeoutError | openai.APITimeoutError | httpx2.TimeoutException):
        return ModelFailure("model_stalled")
    if isinstance(error, OSError | openai.APIConnectionError | httpx2.TransportError):
        return ModelFailure("model_unreachable")
    failure = refusal(getattr(error, "status_code", None), f"{error} {getattr(error, 'body', '')}")
    if isinstance(error, openai.APIStatusError):
        failure.retry_after = _seconds(error.response.headers.get("retry-after"))
    return failure


def refusal(status: int | None, body: str) -> ModelFailure:
    """An error that the provider sent, as a response or inside a stream."""
    for sign in _SIGNS:
        if status in sign.statuses or (sign.wording and re.search(sign.wording, body, re.I)):
            failure = ModelFailure(sign.code)
            if stated := _STATED_LIMIT.search(body):
                failure.context_tokens = int(stated[1])
            return failure
    return ModelFailure("model_down")


def _seconds(retry_after: str | None) -> float | None:
    if retry_after is None:
        return None
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return None
