"""A real OpenID Connect provider on loopback."""

import logging
import os
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Thread
from unittest.mock import patch

import httpx
import oidc_provider_mock
from werkzeug.serving import make_server


@dataclass
class IdentityProvider:
    url: str

    def environment(self):
        return {
            "STAFFDESK_OIDC_ISSUER": self.url,
            "STAFFDESK_OIDC_CLIENT_ID": "staffdesk",
            "STAFFDESK_OIDC_CLIENT_SECRET": "a secret",
        }

    def add_user(self, subject, **claims):
        httpx.put(f"{self.url}/users/{subject}", json=claims, trust_env=False).raise_for_status()


@contextmanager
def identity_provider():
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server("127.0.0.1", 0, oidc_provider_mock.app(require_nonce=True), threaded=True)
    Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        with patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"):  # the provider has no TLS
            yield IdentityProvider(f"http://127.0.0.1:{server.server_port}")
    finally:
        server.shutdown()
        server.server_close()
