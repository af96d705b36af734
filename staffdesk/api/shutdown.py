"""Tells the application that it is to stop, which ASGI does only once every stream has ended."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import FrameType


@contextmanager
def on_stop_signal(notify: Callable[[], None]) -> Iterator[None]:
    """`notify` runs on the event loop. The server's own handlers run as before."""
    loop = asyncio.get_running_loop()

    def handle(theirs: Callable[..., object], number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(notify)
        theirs(number, frame)

    gets_signals = threading.current_thread() is threading.main_thread()
    with ExitStack() as restoring:
        for number in (signal.SIGTERM, signal.SIGINT):
            if gets_signals and callable(theirs := signal.getsignal(number)):
                signal.signal(number, partial(handle, theirs))
                restoring.callback(signal.signal, number, theirs)
        yield
