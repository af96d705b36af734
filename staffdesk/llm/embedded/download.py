"""Brings a model from the Hugging Face hub into the cache, once, whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from huggingface_hub import HfApi, constants
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from staffdesk.errors import Misconfigured, Unavailable
from staffdesk.llm.embedded import smollm
from staffdesk.llm.embedded.files import QWEN, SMOLLM, cached, unusable

_REFUSALS = (401, 403, 404, 451)
_PREFERRED_SIZES = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")


class Refused(Misconfigured):
    """The hub answered, and does not serve this repository."""


def download(repository: str | None, note: Callable[[str], None]) -> Path:
    """The repository's model as one GGUF file. With no repository: Qwen, or else SmolLM3."""
    if repository is None:
        try:
            return download(QWEN, note)
        except Refused:
            note(f"The hub refuses {QWEN} here, so {SMOLLM} takes its place.")
            return download(SMOLLM, note)
    target = cached(repository)
    with _explained(repository), _alone(target, note):
        if not target.exists():
            _fetch(repository, target, note)
    return target


def _fetch(repository: str, target: Path, note: Callable[[str], None]) -> None:
    constants.HF_HUB_DISABLE_TELEMETRY = True
    hub = HfApi()
    listing = hub.model_info(repository, files_metadata=True, timeout=30).siblings or []
    sizes = {file.rfilename: file.size or 0 for file in listing}
    converted = repository == SMOLLM
    names = list(filter(smollm.is_source, sizes)) if converted else [_best_gguf(repository, sizes)]
    size = sum(sizes[name] for name in names)

    # The folder outlives an interruption, so that the next start keeps the files that are whole.
    staging = target.with_suffix(".part")
    missing = sum(sizes[name] for name in names if not (staging / name).exists())
    _require_space(target.parent, missing + (size // 3 if converted else 0))
    note(f"Downloading {repository} ({size / 1e9:.1f} GB) to {target.parent}. This happens once.")
    for name in names:
        hub.hf_hub_download(repository, name, local_dir=staging)
    if converted:
        note("Converting it for the CPU.")
    model = smollm.convert(staging) if converted else staging / names[0]
    with model.open("r+b") as written:
        os.fsync(written.fileno())
    model.replace(target)
    shutil.rmtree(staging)


def _best_gguf(repository: str, sizes: dict[str, int]) -> str:
    """The file that suits a CPU best. Image encoders and files in several parts are no use."""
    names = [
        name
        for name in sorted(sizes, key=sizes.__getitem__)
        if name.endswith(".gguf") and "mmproj" not in name and "-of-0" not in name
    ]
    if not names:
        raise unusable(repository, "has no single-file GGUF model")
    return next((n for size in _PREFERRED_SIZES for n in names if size in n.lower()), names[0])


def _require_space(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise Unavailable(
            "no_disk_space",
            f"The embedded model needs {needed / 1e9:.1f} GB in {folder}, "
            f"where {free / 1e9:.1f} GB is free. Make room, then start again.",
        )


@contextmanager
def _alone(target: Path, note: Callable[[str], None]) -> Iterator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        note("Waiting for another staffdesk process, which is downloading the model.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except (httpx.HTTPError, OSError) as error:
        # The client reports some refusals as a missing local file, caused by the hub's answer.
        cause = error.__cause__ if isinstance(error.__cause__, HfHubHTTPError) else error
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in _REFUSALS:
            raise Refused(
                "model_refused",
                f"The hub does not serve {repository} (HTTP {cause.response.status_code}). "
                "Check STAFFDESK_LOCAL_MODEL; a private or gated model also needs HF_TOKEN.",
            ) from error
        if isinstance(error, OSError) and error.errno:
            raise Unavailable(
                "model_not_saved",
                f"The embedded model cannot be saved in {cached(repository).parent}: "
                f"{error.strerror}.",
            ) from error
        raise Unavailable(
            "hub_unreachable",
            f"{repository} could not be downloaded from {constants.ENDPOINT} "
            f"({type(cause).__name__}). Check the network, set HF_ENDPOINT to a mirror, set "
            "STAFFDESK_LOCAL_MODEL to a GGUF file, or use a provider through STAFFDESK_BASE_URL.",
        ) from error
