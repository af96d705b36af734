"""An OpenID Connect provider on loopback: Authlib's authorization server, with its state in memory.

It checks the client's secret, the redirect address and PKCE, and takes each code once.
"""

import logging
import os
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Thread
from unittest.mock import patch

from authlib.integrations.flask_oauth2 import AuthorizationServer
from authlib.oauth2 import rfc6749, rfc7636
from authlib.oidc import core
from flask import Flask, request
from joserfc.jwk import KeySet
from werkzeug.serving import make_server

_CLIENT_ID, _SECRET = "staffdesk", "a secret"
_FORM = '<form method="post"><input name="sub" aria-label="User"><button>Sign in</button></form>'


@dataclass
class IdentityProvider:
    url: str = ""
    users: dict = field(default_factory=dict)

    def environment(self):
        return {
            "STAFFDESK_OIDC_ISSUER": self.url,
            "STAFFDESK_OIDC_CLIENT_ID": _CLIENT_ID,
            "STAFFDESK_OIDC_CLIENT_SECRET": _SECRET,
        }

    def add_user(self, subject, **claims):
        self.users[subject] = {"sub": subject, **claims}


class _Client(rfc6749.ClientMixin):
    def get_client_id(self):
        return _CLIENT_ID

    def get_allowed_scope(self, scope):
        return scope

    def check_redirect_uri(self, redirect_uri):
        return redirect_uri.endswith("/auth/sso/callback")

    def check_client_secret(self, client_secret):
        return client_secret == _SECRET

    def check_endpoint_auth_method(self, method, endpoint):
        return method == "client_secret_basic"

    def check_response_type(self, response_type):
        return response_type == "code"

    def check_grant_type(self, grant_type):
        return grant_type == "authorization_code"


class _Code(core.AuthorizationCodeMixin):
    def __init__(self, code, user, asked):
        vars(self).update(asked, code=code, user=user)

    def get_redirect_uri(self):
        return self.redirect_uri

    def get_scope(self):
        return self.scope

    def get_nonce(self):
        return self.nonce

    def get_auth_time(self):
        return int(time.time())

    def get_acr(self):
        return None

    def get_amr(self):
        return None


class _Grant(rfc6749.AuthorizationCodeGrant):
    def save_authorization_code(self, code, request):
        self.server.codes[code] = _Code(code, request.user, request.payload.data)

    def query_authorization_code(self, code, client):
        return self.server.codes.get(code)

    def delete_authorization_code(self, authorization_code):
        del self.server.codes[authorization_code.code]

    def authenticate_user(self, authorization_code):
        return authorization_code.user


class _IdToken(core.OpenIDCode):
    def exists_nonce(self, nonce, request):
        return False

    def get_client_claims(self, client):
        return {"iss": request.host_url.rstrip("/")}

    def generate_user_info(self, user, scope, claims):
        return core.UserInfo(user)


def _application(provider):
    app, keys = Flask(__name__), KeySet.generate_key_set("RSA", 2048, count=1)
    server = AuthorizationServer(app, {_CLIENT_ID: _Client()}.get, lambda token, request: None)
    server.codes, server.resolve_jwks = {}, lambda: keys
    server.register_grant(_Grant, [_IdToken(require_nonce=True), rfc7636.CodeChallenge()])

    @app.get("/.well-known/openid-configuration")
    def discovery():
        return {
            "issuer": provider.url,
            "authorization_endpoint": f"{provider.url}/authorize",
            "token_endpoint": f"{provider.url}/token",
            "jwks_uri": f"{provider.url}/keys",
            "id_token_signing_alg_values_supported": ["RS256"],
        }

    @app.route("/authorize", methods=["GET", "POST"])
    def authorize():
        if request.method == "GET":
            return _FORM
        user = provider.users.get(request.form.get("sub"))
        grant = server.get_consent_grant(end_user=user)
        return server.create_authorization_response(grant_user=user, grant=grant)

    app.add_url_rule("/token", "token", server.create_token_response, methods=["POST"])
    app.add_url_rule("/keys", "keys", lambda: keys.as_dict(private=False))
    return app


@contextmanager
def identity_provider():
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    provider = IdentityProvider()
    server = make_server("127.0.0.1", 0, _application(provider), threaded=True)
    provider.url = f"http://127.0.0.1:{server.server_port}"
    Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    try:
        with patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"):  # the provider has no TLS
            yield provider
    finally:
        server.shutdown()
        server.server_close()
