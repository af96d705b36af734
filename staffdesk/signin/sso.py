"""OpenID Connect: the code flow with PKCE, through Authlib."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from sqlalchemy import Connection

from staffdesk.errors import Unauthenticated
from staffdesk.persistence import access_tokens, accounts
from staffdesk.signin import subjects
from staffdesk.signin.gate import Gate, Session
from staffdesk.texts.cleaning import clean

logger = logging.getLogger(__name__)


class SingleSignOn:
    """The browser keeps the state between the two steps, so any process can take the second."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate

    async def begin(self, callback: str) -> tuple[str, str]:
        """Where to send the browser, and the ticket that it must come back with."""
        with _one_kind_of_failure():
            made = await self._provider.create_authorization_url(callback)
        return made["url"], ".".join(made[part] for part in ("state", "nonce", "code_verifier"))

    async def finish(self, callback: str, ticket: str, state: str, code: str) -> Session:
        with _one_kind_of_failure():
            expected, nonce, verifier = ticket.split(".")
            if not (code and secrets.compare_digest(expected, state)):
                raise Unauthenticated("sso_failed")
            token = await self._provider.fetch_access_token(
                callback, code=code, code_verifier=verifier
            )
            claim = await self._claim(token, nonce)
        return await asyncio.to_thread(self._admit, claim)

    async def _claim(self, token: dict[str, Any], nonce: str) -> subjects.Claim:
        name = self._gate.settings.oidc_claim
        token["userinfo"] = said = await self._provider.parse_id_token(token, nonce)
        if name not in said:
            said = {**await self._provider.userinfo(token=token), **said}
        # Entra ID never sends email_verified, and Cognito sends it as text.
        unverified = name == "email" and str(said.get("email_verified")).lower() == "false"
        login = "" if unverified else clean(str(said.get(name) or ""))
        return subjects.Claim(f"oidc {said['iss']}", clean(said["sub"]), login)

    def _admit(self, claim: subjects.Claim) -> Session:
        gate = self._gate
        person = subjects.recognise(gate.database, gate.directory, claim, _close_other_ways)
        with gate.database.writing() as connection:
            return gate.open_session(connection, person)

    @cached_property
    def _provider(self) -> Any:
        from authlib.integrations.starlette_client import OAuth

        settings = self._gate.settings
        issuer, secret = (settings.oidc_issuer or "").rstrip("/"), settings.oidc_client_secret
        return OAuth().register(
            "company",
            client_id=settings.oidc_client_id,
            client_secret=secret and secret.get_secret_value(),
            server_metadata_url=f"{issuer}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid email profile",
                "code_challenge_method": "S256",
                "timeout": 20,
            },
        )


def _close_other_ways(connection: Connection, employee_id: str) -> None:
    """So that two people can never share an account without one of them noticing."""
    accounts.change(connection, employee_id, password=None)
    access_tokens.revoke_all(connection, employee_id)


@contextmanager
def _one_kind_of_failure() -> Iterator[None]:
    """The provider may be down, misconfigured, or answer with anything at all."""
    try:
        yield
    except Exception as error:
        logger.warning("Single sign-on failed: %s", getattr(error, "error", type(error).__name__))
        raise Unauthenticated("sso_failed") from None
