"""The numbers that memory works to."""

from dataclasses import dataclass
from typing import Self

from staffdesk.settings import Settings

_FULL_BUDGET = 4500
_SESSION_MEMORY_TOKENS = 100


@dataclass(frozen=True)
class Trigger:
    messages: int
    tokens: int


@dataclass(frozen=True)
class Rules:
    eager: bool
    budget: int
    window_min: int
    window_max: int
    session_trigger: Trigger
    compact_trigger: Trigger
    micro_rounds: int
    mid_micros: int
    session_tokens: int
    compact_tokens: int
    micro_tokens: int
    mid_tokens: int
    hierarchy_tokens: int
    fact_tokens: int
    prompt_limit: int
    keep_messages: int
    retention_warning: float

    @classmethod
    def of(cls, settings: Settings, default_budget: int = _FULL_BUDGET) -> Self:
        """Under a smaller budget the summaries shrink with it, and leave room for the window."""
        budget = settings.memory_budget or default_budget
        scale = min(1, budget / _FULL_BUDGET)
        hierarchy = int(settings.hierarchy_tokens * scale)
        return cls(
            eager=settings.memory_schedule == "eager",
            budget=budget,
            window_min=settings.window_min_rounds,
            window_max=max(settings.window_max_rounds, settings.window_min_rounds + 1),
            session_trigger=Trigger(
                settings.session_memory_messages, settings.session_memory_trigger_tokens
            ),
            compact_trigger=Trigger(
                settings.compact_summary_messages, settings.compact_summary_trigger_tokens
            ),
            micro_rounds=settings.micro_rounds,
            mid_micros=settings.mid_micros,
            session_tokens=min(_SESSION_MEMORY_TOKENS, budget // 20),
            compact_tokens=int(settings.compact_summary_tokens * scale),
            micro_tokens=settings.micro_tokens,
            mid_tokens=settings.mid_tokens,
            hierarchy_tokens=hierarchy,
            fact_tokens=min(settings.fact_tokens, budget // 6),
            prompt_limit=settings.prompt_limit,
            keep_messages=settings.truncate_keep_messages,
            retention_warning=settings.retention_warning,
        )
