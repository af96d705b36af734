"""Starts and stops llama.cpp's server in a child process.

Apart from the service, its signal handlers, native output and crashes touch nothing else.
"""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryFile

from staffdesk.errors import Misconfigured, Unavailable
from staffdesk.llm.embedded.files import is_repository, on_disk, unusable

CONTEXT_TOKENS = 8192

_EXTRA = ("xllamacpp", "gguf", "huggingface_hub")
# OpenMP's threads otherwise spin while they wait, which starves them all on a busy machine.
_THREADING = {"GOMP_SPINCOUNT": "5000"}


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    model: str
    context_tokens: int


@contextmanager
def serve(choice: str | None, note: Callable[[str], None]) -> Iterator[Endpoint]:
    """Run a GGUF file, a hub repository's model or the default one, downloading it if need be.

    The server stops when the block ends, or when this process does, however that happens.
    """
    if not all(map(find_spec, _EXTRA)):
        raise Misconfigured(
            "no_model",
            "No model is set, and the embedded one is not installed. Install staffdesk with its "
            "`local` extra (in its folder: pip install '.[local]'), or set DASHSCOPE_API_KEY, or "
            "STAFFDESK_BASE_URL and STAFFDESK_MODEL.",
        )
    path = on_disk(choice) or _download(choice, note)
    _require_gguf(path)
    name = path.stem.rpartition("--")[2]
    note(f"Starting the embedded model, {name}.")
    key = secrets.token_urlsafe(32)
    with _running(path, name, key) as address:
        yield Endpoint(f"{address}/v1", key, name, CONTEXT_TOKENS)


def _download(choice: str | None, note: Callable[[str], None]) -> Path:
    if choice is not None and not is_repository(choice):
        raise unusable(choice, "is not a file")
    from staffdesk.llm.embedded.download import download

    return download(choice, note)


def _require_gguf(path: Path) -> None:
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise unusable(path, "is not in the GGUF format")
    except OSError as error:
        raise unusable(path, f"cannot be read ({error.strerror})") from error


@contextmanager
def _running(path: Path, name: str, key: str) -> Iterator[str]:
    # The key goes by pipe: a command line is open to every user of the machine.
    order = {"path": str(path), "name": name, "key": key, "context_tokens": CONTEXT_TOKENS}
    with (
        TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("llama_server.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            env=_THREADING | os.environ,
            start_new_session=True,  # Ctrl-C is for the service, whose running turns need the model
        ) as child,
    ):
        assert child.stdin
        assert child.stdout
        try:
            child.stdin.write(json.dumps(order) + "\n")
            child.stdin.flush()
            if not (address := child.stdout.readline().strip()):
                status = child.wait()
                log.seek(0)
                raise Unavailable(
                    "model_not_started",
                    f"llama.cpp could not start {path} (exit status {status}). If the file is "
                    f"damaged, delete it and fetch it again.\n{log.read(600)}".strip(),
                )
            yield address
        finally:
            child.kill()
