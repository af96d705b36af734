"""Which GGUF file a choice of model means, and whether it is here already."""

import re
from pathlib import Path

from platformdirs import user_cache_path

from staffdesk.errors import Misconfigured

QWEN = "Qwen/Qwen3-4B-GGUF"
SMOLLM = "HuggingFaceTB/SmolLM3-3B"

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def on_disk(choice: str | None) -> Path | None:
    """The file for a GGUF path, for a hub repository, or for the default model."""
    if choice is None:
        candidates = [cached(QWEN), cached(SMOLLM)]
    elif is_repository(choice):
        candidates = [cached(choice)]
    else:
        candidates = [Path(choice).expanduser()]
    return next((path for path in candidates if path.is_file()), None)


def is_repository(choice: str) -> bool:
    is_path = choice.lower().endswith(".gguf") or Path(choice).is_file()
    return bool(_REPOSITORY.fullmatch(choice)) and not is_path


def cached(repository: str) -> Path:
    """Where a repository's model is kept: one copy for all of this user's installations."""
    return user_cache_path("staffdesk") / "models" / f"{repository.replace('/', '--')}.gguf"


def unusable(choice: object, reason: str) -> Misconfigured:
    return Misconfigured(
        "bad_local_model",
        f"The embedded model {choice} {reason}. Set STAFFDESK_LOCAL_MODEL to a GGUF file, "
        "or to a Hugging Face repository (owner/name) that holds one.",
    )
