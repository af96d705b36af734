"""Ways to take its database from a server process, and give it back."""

import socket
from contextlib import contextmanager, suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest
from sqlalchemy import make_url


@contextmanager
def disk_full(process):
    """The process can write to no file."""
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux")
    before = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, before)


class Relay(ThreadingTCPServer):
    """Stands between a process and its database server, at `url`."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, database_url):
        super().__init__(("127.0.0.1", 0), _Forwarding)
        url = make_url(database_url)
        usual = 5432 if url.drivername.startswith("postgres") else 3306
        self.target, self.open, self.sockets = (url.host, url.port or usual), True, set()
        through = url.set(host="127.0.0.1", port=self.server_address[1])
        self.url = through.render_as_string(hide_password=False)
        Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        super().__exit__(*error)

    @contextmanager
    def cut(self):
        """As in a restart: every connection is dropped, and none can be made."""
        self.open = False
        for connection in list(self.sockets):
            _hang_up(connection)
        try:
            yield
        finally:
            self.open = True


class _Forwarding(BaseRequestHandler):
    def handle(self):
        self.server.sockets.add(self.request)
        if self.server.open:
            with socket.create_connection(self.server.target) as database:
                Thread(target=_copy, args=(database, self.request), daemon=True).start()
                _copy(self.request, database)
        self.server.sockets.discard(self.request)


def _copy(source, target):
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            target.sendall(data)
    _hang_up(target)


def _hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
