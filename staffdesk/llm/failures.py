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

    @property
    def of_the_service(self) -> bool:
        """Whether any other prompt would have failed as well."""
        return self.code in (
            *("model_key", "model_quota", "model_missing"),
            *("model_busy", "model_unreachable"),
        )


@dataclass(frozen=True)
class _Sign:
    code: str
    statuses: tuple[int, ...] = ()
    wordings: tuple[str, ...] = ()

    def fits(self, status: int | None, body: str) -> bool:
        return status in self.statuses or any(re.search(w, body, re.I) for w in self.wordings)


# The first match wins. Wording comes first, since providers share few statuses among many causes.
_SIGNS = (
    _Sign(
        "model_moderation",
        wordings=(
            "data_?inspection_?failed|may contain inappropriate content",  # DashScope
            "content_?filter|content_policy",  # OpenAI, Azure, Kimi
            "content exists risk",  # DeepSeek
            r"code\W+1301\b",  # GLM
            "input was flagged|flagged_input",  # OpenRouter, as a 403
        ),
    ),
    _Sign(
        "model_too_long",
        (413,),
        (
            "range of input length",  # DashScope
            "context[ _](length|size|window)|maximum (model|prompt) length",  # most others
            "(prompt|input) (is )?too long|input token.* exceed|reduce the length of the",
            r"exceeded model token limit|code\W+1261\b",  # Kimi, GLM
        ),
    ),
    _Sign(
        "model_quota",
        wordings=(
            "arrearage|billoverdue|freetieronly|commoditynotpurchased",  # DashScope
            "(free|hour|week|month) allocated quota",
            "credit balance is too low",  # Anthropic, as a 400
        ),
    ),
    # DashScope words its limit on tokens a minute as OpenAI does a spent account. It passes.
    _Sign("model_busy", wordings=(r"allocated quota exceeded|#token-limit|throttling\.",)),
    _Sign(
        "model_quota",
        (402,),
        ("insufficient[ _](quota|balance)|exceeded_current_quota", r"code\W+1113\b"),
    ),
    _Sign("model_key", (401, 403), ("api key not valid|pass a valid api key",)),  # Gemini: 400
    _Sign("model_missing", (404,), ("model_not_found|model not exist",)),
    _Sign("model_busy", (429,)),
    _Sign("model_rejected", (400, 405, 415, 422)),
)
_STATUS_IN_A_STREAM = re.compile(r"\bcode\W+(4\d\d)\b")
_STATED_LIMIT = re.compile(r"(?:\[1, ?|length is |context size \(|n_ctx\W+|token limit: )(\d+)")


def failure_of(error: Exception) -> ModelFailure:
    if isinstance(error, ModelFailure):
        return error
    cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
    # Not every `APITimeoutError`: the SDK also reports a connection that was dropped as one.
    if isinstance(cause, TimeoutError | httpx2.ReadTimeout):
        return ModelFailure("model_stalled")
    if isinstance(error, OSError | openai.APIConnectionError | httpx2.TransportError):
        return ModelFailure("model_unreachable")
    failure = refusal(getattr(error, "status_code", None), f"{error} {getattr(error, 'body', '')}")
    if isinstance(error, openai.APIStatusError):
        headers = error.response.headers
        milliseconds = _seconds(headers.get("retry-after-ms")) or 0  # OpenAI and Azure
        failure.retry_after = milliseconds / 1000 or _seconds(headers.get("retry-after"))
    return failure


def refusal(status: int | None, body: str) -> ModelFailure:
    """An error that the provider sent, as a response or inside a stream."""
    if status is None and (inner := _STATUS_IN_A_STREAM.search(body)):
        status = int(inner[1])
    for sign in _SIGNS:
        if sign.fits(status, body):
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
    except TypeError, ValueError:
        return None
