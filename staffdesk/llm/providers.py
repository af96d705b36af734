"""Which model the settings select, and how its provider differs from the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from pydantic import SecretStr

from staffdesk.errors import Misconfigured
from staffdesk.llm.calls import PromptMessage
from staffdesk.settings import Settings

DASHSCOPE_URL = "https://dashscope.aliyuncs.com/compatible-mode/v1"


@dataclass(frozen=True)
class Profile:
    hosts: tuple[str, ...] = ()
    """Endings of the host names that select this profile."""
    model: str | None = None
    body: Mapping[str, object] = field(default_factory=dict)
    """Added to every request. Thinking is off wherever it can be: it delays the first token."""
    headers: Mapping[str, str] = field(default_factory=dict)
    no_calls: Mapping[str, object] = field(default_factory=dict)
    """Added where the model must answer, if `tool_choice` alone does not make it."""
    call_fields: Mapping[str, object] = field(default_factory=dict)
    """Added to each tool call that goes back in a prompt."""
    json_mode: Literal["json_schema", "json_object"] = "json_schema"
    length_field: str = "max_tokens"
    timeout: float = 60
    memory_budget: int = 4500
    one_call_at_a_time: bool = False
    coached: bool = False
    """A small model on llama.cpp: it is shown example calls, and must choose before it speaks."""

    def prompt(self, messages: Sequence[PromptMessage]) -> Sequence[PromptMessage]:
        """The messages as this provider wants them."""
        if not self.call_fields:
            return messages
        return [
            {**message, "tool_calls": [{**call, **self.call_fields} for call in calls]}
            if (calls := message.get("tool_calls"))
            else message
            for message in messages
        ]


PROFILES = {
    "generic": Profile(),
    "dashscope": Profile(
        hosts=(".aliyuncs.com",),
        model="qwen-plus",
        body={"enable_thinking": False},
        json_mode="json_object",
    ),
    "deepseek": Profile(
        hosts=(".deepseek.com",), body={"thinking": {"type": "disabled"}}, json_mode="json_object"
    ),
    "gemini": Profile(
        hosts=("generativelanguage.googleapis.com",),
        # It refuses a call without the signature of its reasoning, or this word in its place.
        call_fields={
            "extra_content": {"google": {"thought_signature": "skip_thought_signature_validator"}}
        },
    ),
    "openai": Profile(
        hosts=(".openai.com", ".openai.azure.com"), length_field="max_completion_tokens"
    ),
    "embedded": Profile(
        # llama.cpp offers to keep a connection, then drops it after a stream, under the next call.
        headers={"Connection": "close"},
        no_calls={"logit_bias": dict.fromkeys(("<tool_call>", '{"'), False)},
        timeout=600,
        memory_budget=1500,
        one_call_at_a_time=True,
        coached=True,
    ),
}


@dataclass(frozen=True)
class Provider:
    base_url: str
    api_key: SecretStr
    model: str
    profile: Profile


def needs_embedded_model(settings: Settings) -> bool:
    return not (
        settings.base_url or settings.api_key or settings.model or settings.dashscope_api_key
    )


@contextmanager
def with_a_model(settings: Settings, note: Callable[[str], None]) -> Iterator[Settings]:
    """Settings that name an endpoint: their own, or the embedded model's while this is open."""
    if not needs_embedded_model(settings):
        yield settings
        return
    from staffdesk.llm.embedded import serve

    with serve(settings.local_model, note) as endpoint:
        room_to_answer = endpoint.context_tokens // 4
        yield settings.model_copy(
            update={
                "provider": "embedded",
                "base_url": endpoint.base_url,
                "api_key": SecretStr(endpoint.api_key),
                "model": endpoint.model,
                "prompt_limit": min(
                    settings.prompt_limit, endpoint.context_tokens - room_to_answer
                ),
            }
        )


def main_provider(settings: Settings) -> Provider:
    url = settings.base_url or (DASHSCOPE_URL if settings.dashscope_api_key else None)
    return _provider(settings, "", url, settings.api_key, settings.model, settings.provider)


def fallback_provider(settings: Settings) -> Provider | None:
    """The model that takes over when the first is down. By default it is at the same endpoint."""
    url, key, model = settings.fallback_base_url, settings.fallback_api_key, settings.fallback_model
    if url:
        return _provider(settings, "FALLBACK_", url, key, model, None)
    if model:
        main = main_provider(settings)
        return Provider(main.base_url, key or main.api_key, model, main.profile)
    return None


def _provider(
    settings: Settings,
    prefix: str,
    url: str | None,
    key: SecretStr | None,
    model: str | None,
    profile_name: str | None,
) -> Provider:
    address = urlsplit(url or "")
    if not url or address.scheme not in ("http", "https") or not address.hostname:
        problem = f"Set STAFFDESK_{prefix}BASE_URL to the provider's address, as https://host/v1."
        raise Misconfigured("bad_setting", problem)
    host = address.hostname
    by_host = next((name for name, p in PROFILES.items() if host.endswith(p.hosts)), "generic")
    profile = PROFILES[profile_name or by_host]
    if not (model := model or profile.model):
        raise Misconfigured("bad_setting", f"Set STAFFDESK_{prefix}MODEL to the model's name.")
    if profile is PROFILES["dashscope"]:  # that key goes to nobody else
        key = key or settings.dashscope_api_key
    # With no key at all, the client would send OPENAI_API_KEY to this host.
    return Provider(url, key or SecretStr("none"), model, profile)
