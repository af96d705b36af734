"""Builds the clients for chat and for memory work, from settings or from a user's own models."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Self

import httpx2
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from langsmith.utils import tracing_is_enabled

from staffdesk.llm.backends import Backend, LangChainBackend, LeanBackend
from staffdesk.llm.choosing import ChoosingBackend
from staffdesk.llm.client import ModelClient, Prices
from staffdesk.llm.priority import RightOfWay
from staffdesk.llm.providers import PROFILES, Profile, Provider, fallback_provider, main_provider
from staffdesk.llm.transport import Transport
from staffdesk.persistence.usage import Spend
from staffdesk.settings import Settings


@dataclass(frozen=True)
class Models:
    chat: ModelClient
    memory: ModelClient
    profile: Profile
    embeddings: Embeddings | None = None
    http: httpx2.AsyncClient | None = None

    @classmethod
    def of(cls, settings: Settings, model: BaseChatModel) -> Self:
        profile = PROFILES[settings.provider or "generic"]
        client = _client(settings, profile, [LangChainBackend(model)])
        return cls(client, client, profile)

    @classmethod
    def connect(cls, settings: Settings) -> Self:
        main, second = main_provider(settings), fallback_provider(settings)
        http = httpx2.AsyncClient(transport=Transport(), follow_redirects=True)
        spare = [_backend(second, http)] if second else []
        chat = memory = _client(settings, main.profile, [_backend(main, http), *spare])
        if settings.memory_model:
            cheaper = _backend(replace(main, model=settings.memory_model), http)
            memory = replace(chat, backends=[cheaper, *spare])
        embeddings = None
        if settings.embedding_model:
            embeddings = OpenAIEmbeddings(
                model=settings.embedding_model,
                openai_api_base=main.base_url,
                openai_api_key=main.api_key,
                check_embedding_ctx_length=False,  # it would send OpenAI's token ids, not text
                chunk_size=10,  # the most that DashScope takes in one request
                request_timeout=chat.timeout,
            )
        return cls(chat, memory, main.profile, embeddings, http)

    def remembering_with(self, model: BaseChatModel | None) -> Self:
        if model is None:
            return self
        return replace(self, memory=replace(self.memory, backends=[LangChainBackend(model)]))

    def reporting_to(self, on_spend: Callable[[Spend], None]) -> Self:
        chat, memory = (replace(each, on_spend=on_spend) for each in (self.chat, self.memory))
        return replace(self, chat=chat, memory=memory)

    async def aclose(self) -> None:
        if self.http:
            await self.http.aclose()


def _client(settings: Settings, profile: Profile, backends: list[Backend]) -> ModelClient:
    prices = None
    if settings.prompt_price is not None or settings.completion_price is not None:
        prices = Prices(
            Decimal(str(settings.prompt_price or 0)), Decimal(str(settings.completion_price or 0))
        )
    right_of_way = RightOfWay() if profile.one_call_at_a_time else None
    return ModelClient(backends, settings.model_timeout or profile.timeout, prices, right_of_way)


def _backend(provider: Provider, http: httpx2.AsyncClient) -> Backend:
    model = ChatOpenAI(
        model=provider.model,
        base_url=provider.base_url,
        api_key=provider.api_key,
        http_async_client=http,
        default_headers=provider.profile.headers,
        extra_body=provider.profile.body,
        max_retries=0,
        stream_usage=True,
        use_responses_api=False,
    )
    if provider.profile.coached:
        return ChoosingBackend(LeanBackend(model, provider.profile))
    # The lean stream fires no callbacks, so a trace would not show the call.
    return LangChainBackend(model) if tracing_is_enabled() else LeanBackend(model, provider.profile)
