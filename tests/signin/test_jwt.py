import json
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from staffdesk.errors import Misconfigured, Unauthenticated, Unavailable
from staffdesk.hr.sql_source import SqlSource
from staffdesk.settings import Settings
from staffdesk.signin.gate import Gate
from tests.deployment import refusal


def claims(**changes):
    now = int(time.time())
    usual = {"sub": "E004", "iss": "hr-system", "aud": "staffdesk", "iat": now, "exp": now + 3600}
    return {name: value for name, value in (usual | changes).items() if value is not None}


def sign(payload, key, algorithm="HS256"):
    return jwt.encode(payload, jwt.Key.load(key, algorithm), algorithm, {"kid": "1"})


@pytest.fixture
def signed(jwt_settings):
    return lambda **changes: sign(claims(**changes), jwt_settings["STAFFDESK_JWT_SECRET"])


def me(server, token):
    with server.client(token) as client:
        return client.get("/assistant/me")


def test_the_hr_systems_front_end_calls_the_chat_route(federated, plain, signed):
    with federated.client(signed()) as client:
        assert client.ask("hello").text == "All right."
    assert me(federated, signed()).json()["id"] == "E004"
    assert refusal(me(plain, signed())) == (401, "unauthenticated")


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"iss": "hr"}, "bad_jwt"),
        ({"aud": "another service"}, "bad_jwt"),
        ({"exp": 1}, "bad_jwt"),
        ({"iat": 2**40}, "bad_jwt"),
        *(({claim: None}, "jwt_lacks_claim") for claim in ("exp", "iat", "aud", "iss", "sub")),
        ({"sub": "E029"}, "not_an_employee"),
        ({"sub": "E999"}, "not_an_employee"),
    ],
)
def test_every_claim_is_checked(federated, signed, fault, code):
    assert refusal(me(federated, signed(**fault))) == (401, code)


def test_an_unsigned_or_forged_token_is_refused(federated):
    for token in (jwt.encode(claims(), None, "none"), sign(claims(), "x" * 32), "a.b.c"):
        assert refusal(me(federated, token)) == (401, "bad_jwt")


def test_revoking_ends_the_tokens_issued_until_then(company, federated, signed):
    before = signed(sub=(who := company.newcomer()))
    with federated.client(before) as client:
        client.post("/auth/sign-out", json={"everywhere": True}).raise_for_status()
    assert me(federated, before).status_code == 401
    assert me(federated, signed(sub=who, iat=int(time.time()) + 1)).json()["id"] == who


def test_public_keys_are_fetched_from_the_hr_system(company, tmp_path):
    key, other = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    public = jwt.algorithms.ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": "1"}
    (tmp_path / "keys").write_text(published := json.dumps({"keys": [public]}))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)

    def gate(path):
        url = f"http://127.0.0.1:{server.server_port}/{path}"
        settings = Settings(jwt_issuer="hr-system", jwt_audience="staffdesk", jwt_jwks_url=url)
        return Gate(settings, company.database, SqlSource(company.database))

    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        good = sign(claims(), key, "ES256")
        assert gate("keys").holder(good).id == "E004"
        for signer, algorithm in ((other, "ES256"), (published.encode().hex(), "HS256")):
            with pytest.raises(Unauthenticated):
                gate("keys").holder(sign(claims(), signer, algorithm))
        for wrong_address in ("moved", ""):  # the second is a page of HTML
            with pytest.raises(Unavailable):
                gate(wrong_address).holder(good)
        server.shutdown()


@pytest.mark.parametrize(
    "given",
    [
        {"jwt_secret": "s" * 32},
        {"jwt_secret": "short", "jwt_issuer": "hr", "jwt_audience": "desk"},
        {"jwt_issuer": "hr", "jwt_audience": "desk"},
        {"oidc_client_id": "desk"},
        {"cors_origins": "*"},
        {"public_url": "desk.example.com"},
    ],
)
def test_half_a_way_in_is_refused_at_the_start(given):
    with pytest.raises(Misconfigured, match=f"STAFFDESK_{next(iter(given)).upper()}"):
        Settings.load(**given)


def test_cors_is_closed_but_to_listed_origins_and_never_carries_the_cookie(plain, federated):
    def allowed(server, origin):
        asked = {"Access-Control-Request-Method": "POST", "Origin": origin}
        asked["Access-Control-Request-Headers"] = "authorization,content-type,idempotency-key"
        with server.client() as client:
            headers = client.options("/assistant/chat", headers=asked).headers
        assert "access-control-allow-credentials" not in headers
        return headers.get("access-control-allow-origin") == origin

    assert allowed(federated, "https://hr.example.com")
    assert allowed(federated, "https://m.example.com")
    assert not allowed(federated, "https://hr.example.com.example.org")
    assert not allowed(plain, "https://hr.example.com")
