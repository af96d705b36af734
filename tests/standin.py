"""An OpenAI-compatible provider on loopback, which says and fails as a test tells it to."""

import json
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


@dataclass
class Stream:
    """Each part is text, a whole delta, seconds to pause, an `Event` to wait for, or raw bytes."""

    parts: list
    finish: str | None = "stop"
    usage: dict | None = field(
        default_factory=lambda: {"prompt_tokens": 100, "completion_tokens": 9}
    )
    headers: dict = field(default_factory=dict)


@dataclass
class Refusal:
    status: int
    message: str = "refused"
    code: str | None = None
    headers: dict = field(default_factory=dict)


class HangUp:
    """The connection closes with no response, as one that was kept alive too long does."""


def says(*parts, **options):
    return Stream(list(parts), **options)


def never_ends(*parts):
    """Then only comments, as a provider under load sends, until the caller hangs up."""
    return Stream([*parts, *[0.05, b": keep-alive\n\n"] * 2400], finish=None)


def calls(name, arguments="{}", finish="tool_calls"):
    """In pieces, as DashScope sends it: later chunks have an empty id."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    first = {"index": 0, "id": "call_1", "function": {"name": name, "arguments": text[:1]}}
    rest = {"index": 0, "id": "", "function": {"arguments": text[1:]}}
    return Stream([{"tool_calls": [first]}, {"tool_calls": [rest]}], finish)


def summarises(_body=None, **keys):
    notes = {"session_memory": "the present", "compact_summary": "the story", "summary": "a block"}
    return says(json.dumps({**notes, "decisions": [], "facts": [], **keys}, ensure_ascii=False))


def hangs_for(model):
    """Any process may take memory work; only the one that asks for this model is kept waiting."""
    return lambda body: never_ends() if body["model"] == model else summarises()


class StandIn(ThreadingHTTPServer):
    """Requests with tools take the next of `script`, and those without, of `memory_script`; then
    the defaults. A step may be a function of the request's body."""

    daemon_threads = True
    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reset()

    def reset(self):
        self.script, self.default = [], says("All ", "right.")
        self.memory_script, self.memory_default = [], summarises
        self.chats, self.memory_calls, self.keys = [], [], []
        self.hung_up = Event()

    def next_step(self, body):
        chatting = bool(body.get("tools"))
        (self.chats if chatting else self.memory_calls).append(body)
        try:
            step = (self.script if chatting else self.memory_script).pop(0)
        except IndexError:
            step = self.default if chatting else self.memory_default
        return step(body) if callable(step) else step

    def environment(self):
        return {
            "STAFFDESK_BASE_URL": self.url,
            "STAFFDESK_API_KEY": "sk-stand-in",
            "STAFFDESK_MODEL": "stand-in",
        }


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        hung_up = self.server.hung_up  # not that of a later test
        self.server.keys.append(self.headers["Authorization"])
        step = self.server.next_step(body)
        if isinstance(step, HangUp):
            return
        try:
            self._refuse(step) if isinstance(step, Refusal) else self._stream(step)
        except ConnectionError:
            hung_up.set()

    def _refuse(self, refusal):
        self._start(refusal.status, {"Content-Type": "application/json", **refusal.headers})
        error = {"message": refusal.message, "code": refusal.code}
        self.wfile.write(json.dumps({"error": error}).encode())

    def _stream(self, stream):
        self._start(200, {"Content-Type": "text/event-stream", **stream.headers})
        for part in stream.parts:
            if isinstance(part, Event):
                part.wait(120)
            elif isinstance(part, int | float):
                time.sleep(part)
            elif isinstance(part, bytes):
                self.wfile.write(part)
            else:
                delta = {"content": part} if isinstance(part, str) else part
                self._send(choices=[{"index": 0, "delta": {"role": "assistant", **delta}}])
        if stream.finish:
            self._send(choices=[{"index": 0, "delta": {}, "finish_reason": stream.finish}])
            if stream.usage:
                self._send(choices=[], usage=stream.usage)
            self.wfile.write(b"data: [DONE]\n\n")

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, **chunk):
        self.wfile.write(f"data: {json.dumps({'id': 'chat-1', **chunk})}\n\n".encode())

    def log_message(self, *_args):
        pass


@contextmanager
def stand_in():
    with StandIn() as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()
