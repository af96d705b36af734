"""Settings, read from `STAFFDESK_*` environment variables or a `.env` file."""

import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal, Self

from platformdirs import user_data_path
from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from staffdesk.errors import Misconfigured


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="STAFFDESK_",
        env_file=".env",
        env_ignore_empty=True,
        extra="ignore",
        frozen=True,
        populate_by_name=True,
        use_attribute_docstrings=True,
    )

    home: Path = Field(default_factory=lambda: user_data_path("staffdesk"))
    """Folder for the SQLite file, the generated key and `company.toml`."""
    database_url: str | None = Field(default=None, repr=False)
    """A SQLAlchemy URL. Unset: a SQLite file in the home folder."""

    base_url: str | None = None
    """Any OpenAI-compatible endpoint."""
    api_key: SecretStr | None = None
    """The key for that endpoint."""
    model: str | None = None
    """The model's name at that endpoint."""
    dashscope_api_key: SecretStr | None = Field(default=None, validation_alias="DASHSCOPE_API_KEY")
    """Set alone, it selects DashScope and `qwen-plus`."""
    provider: Literal["generic", "dashscope", "deepseek", "gemini", "openai", "embedded"] | None = (
        None
    )
    """Whose habits the endpoint has. Unset: known by its host name. Set it behind a gateway."""
    fallback_model: str | None = None
    """A second model, which takes over when the first is down."""
    fallback_base_url: str | None = None
    """Its endpoint. Unset: the same one."""
    fallback_api_key: SecretStr | None = None
    """The key for that endpoint."""
    local_model: str | None = None
    """The embedded model: a GGUF file or a Hugging Face repository."""
    memory_model: str | None = None
    """A cheaper model at the same endpoint, for memory work."""
    embedding_model: str | None = None
    """An embedding model at the same endpoint. Recall works without one."""
    model_timeout: PositiveFloat | None = None
    """Seconds of silence after which a model call is given up. Unset: 60, or 600 when embedded."""
    prompt_price: NonNegativeFloat | None = None
    """Price of a million prompt tokens, for the usage records."""
    completion_price: NonNegativeFloat | None = None
    """Price of a million completion tokens."""

    tool_rounds: PositiveInt = 5
    """Rounds of tool calls in a turn, after which the model must answer."""
    tool_timeout: PositiveFloat = 20
    """Seconds that a tool may take."""
    rate_limit: NonNegativeInt = 60
    """An employee's messages a minute; 0 for no limit."""
    daily_tokens: NonNegativeInt = 2_000_000
    """An employee's tokens a day; 0 for no limit."""
    max_message_chars: PositiveInt = 200_000
    """The longest message accepted."""
    token_days: PositiveFloat = 30
    """Days for which a bearer token is valid."""
    shutdown_seconds: NonNegativeFloat = 25
    """How long running turns may go on after the server is told to stop."""
    retention_days: int | None = Field(default=None, ge=1, le=36_500)
    """Days after its last use at which a conversation is deleted. Unset: never."""
    metrics_token: SecretStr | None = Field(default=None, min_length=16)
    """A bearer token, of 16 characters or more, that opens `/metrics` and nothing else."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """`info` logs a line for each request."""

    public_url: str | None = Field(default=None, pattern=r"^https?://[^/?#\s]+/?$")
    """The address that staff open, such as https://desk.example.com, for links and redirects."""
    session_days: PositiveFloat = 7
    """Days for which the page stays signed in."""
    oidc_issuer: str | None = Field(default=None, pattern="^https?://")
    """An OpenID Connect provider, for single sign-on."""
    oidc_client_id: str | None = None
    """This service's client id there."""
    oidc_client_secret: SecretStr | None = None
    """Its secret."""
    oidc_claim: str = "email"
    """The claim that holds the employee's email or number."""
    jwt_issuer: str | None = None
    """The `iss` of the JWTs that the company's HR system signs."""
    jwt_audience: str | None = None
    """Their `aud`."""
    jwt_secret: SecretStr | None = Field(default=None, min_length=32)
    """The secret that signs them, of 32 characters or more."""
    jwt_jwks_url: str | None = Field(default=None, pattern="^https?://")
    """Or the address of their public keys."""
    jwt_claim: str = "sub"
    """The claim that holds the employee's number or email."""
    cors_origins: str = Field(default="", pattern=r"^(\s*https?://[^/,*\s]+/?\s*(,|$))*$")
    """Origins whose pages may call the API with a bearer token, with commas between them."""

    memory_schedule: Literal["batched", "eager"] = "batched"
    """`batched` summarises when the window steps; `eager`, as soon as a trigger fires."""
    memory_budget: PositiveInt | None = None
    """Tokens for summaries, facts, recall and window. Unset: 4,500, or 1,500 when embedded."""
    window_min_rounds: PositiveInt = 5
    """Rounds left in the window after a step."""
    window_max_rounds: PositiveInt = 10
    """Rounds in the window that make it step."""
    session_memory_messages: PositiveInt = 4
    """New messages that make L1 due."""
    session_memory_trigger_tokens: PositiveInt = 1200
    """New tokens that make L1 due."""
    compact_summary_messages: PositiveInt = 6
    """New messages that make L2 due."""
    compact_summary_trigger_tokens: PositiveInt = 1800
    """New tokens that make L2 due."""
    compact_summary_tokens: PositiveInt = 1000
    """The longest rolling summary."""
    prompt_limit: PositiveInt = 50_000
    """Prompt tokens past which L3 truncates, unless the model's own limit is lower."""
    truncate_keep_messages: PositiveInt = 3
    """Messages that L3 keeps."""
    micro_rounds: PositiveInt = 10
    """Rounds in a micro summary."""
    micro_tokens: PositiveInt = 100
    """Length of a micro summary."""
    mid_micros: PositiveInt = 5
    """Micro summaries in a mid summary."""
    mid_tokens: PositiveInt = 300
    """Length of a mid summary."""
    hierarchy_tokens: PositiveInt = 500
    """Length of the final summary, and the hierarchy's share of the budget."""
    fact_tokens: PositiveInt = 300
    """The key facts' share of the budget."""
    retention_warning: float = Field(default=0.05, ge=0, le=1)
    """The share of facts and decisions that a summary may lose without a warning."""

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @model_validator(mode="after")
    def _whole_ways_in(self) -> Self:
        keys = sum(map(bool, (self.jwt_secret, self.jwt_jwks_url)))
        jwt = (self.jwt_issuer, self.jwt_audience, keys)
        if any(jwt) and (keys > 1 or not all(jwt)):
            problem = (
                "A JWT needs STAFFDESK_JWT_ISSUER, STAFFDESK_JWT_AUDIENCE, and either"
                " STAFFDESK_JWT_SECRET or STAFFDESK_JWT_JWKS_URL."
            )
            raise Misconfigured("bad_setting", problem)
        if bool(self.oidc_issuer) != bool(self.oidc_client_id):
            problem = "Single sign-on needs STAFFDESK_OIDC_ISSUER and STAFFDESK_OIDC_CLIENT_ID."
            raise Misconfigured("bad_setting", problem)
        return self

    @classmethod
    def load(cls, **overrides: Any) -> Self:
        """Read the environment. A bad value is named by its variable, and never echoed."""
        try:
            return cls(**overrides)
        except ValidationError as error:
            faults = (f"STAFFDESK_{str(e['loc'][0]).upper()}: {e['msg']}." for e in error.errors())
            raise Misconfigured("bad_setting", " ".join(faults)) from None

    def apart(self, name: str) -> Self:
        """The same settings on a folder and database of their own, away from real records."""
        return self.model_copy(update={"home": self.home / name, "database_url": None})

    def as_environment(self) -> dict[str, str]:
        """The variables that give a child process these same settings."""
        given = {
            name: getattr(self, name) for name in self.model_fields_set - {"dashscope_api_key"}
        }
        return {
            f"STAFFDESK_{name.upper()}": v.get_secret_value()
            if isinstance(v, SecretStr)
            else str(v)
            for name, v in given.items()
            if v is not None
        }

    def folder(self) -> Path:
        """The home folder, created for its owner alone."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.home

    def secret(self) -> bytes:
        """This installation's key, generated on first use."""
        path = self.folder() / "secret.key"
        if not path.exists():
            with NamedTemporaryFile(dir=self.home, buffering=0) as fresh, suppress(FileExistsError):
                fresh.write(secrets.token_hex(32).encode())
                path.hardlink_to(fresh.name)  # of two processes starting together, one wins
        return path.read_bytes()
