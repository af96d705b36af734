"""Checks a JWT that the company's own HR system has signed."""

from json import JSONDecodeError

import jwt

from staffdesk.errors import Unauthenticated, Unavailable
from staffdesk.settings import Settings
from staffdesk.signin.subjects import Claim
from staffdesk.texts.cleaning import clean

_WITH_A_SECRET = ("HS256", "HS384", "HS512")
_WITH_A_PUBLIC_KEY = (*(f"{k}{n}" for k in ("RS", "PS", "ES") for n in (256, 384, 512)), "EdDSA")
_CLOCK_SKEW_SECONDS = 30


class Verifier:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._keys = jwt.PyJWKClient(url, timeout=5) if (url := settings.jwt_jwks_url) else None

    def verify(self, token: str) -> tuple[Claim, float]:
        """Whom it names, and when it was issued."""
        settings = self._settings
        try:
            claims = jwt.decode(
                token,
                self._key_for(token),
                algorithms=_WITH_A_PUBLIC_KEY if self._keys else _WITH_A_SECRET,
                issuer=settings.jwt_issuer,
                audience=settings.jwt_audience,
                leeway=_CLOCK_SKEW_SECONDS,
                # Some systems send a number as the subject.
                options={"require": ["exp", "iat", settings.jwt_claim], "verify_sub": False},
            )
        except jwt.PyJWKClientConnectionError:
            raise Unavailable("jwks_unreachable") from None
        except jwt.MissingRequiredClaimError as error:
            raise Unauthenticated("jwt_lacks_claim", claim=error.claim) from None
        except jwt.PyJWTError as error:
            raise Unauthenticated("bad_jwt", cause=type(error).__name__) from None
        login = clean(str(claims[settings.jwt_claim]))
        return Claim(f"jwt {claims['iss']}", login.casefold(), login), float(claims["iat"])

    def _key_for(self, token: str) -> jwt.PyJWK | jwt.Key:
        if self._keys:
            try:
                return self._keys.get_signing_key_from_jwt(token)
            except (JSONDecodeError, UnicodeDecodeError, OSError) as error:  # a login page, say
                raise jwt.PyJWKClientConnectionError from error
        secret, algorithm = self._settings.jwt_secret, jwt.get_unverified_header(token).get("alg")
        if not secret or algorithm not in _WITH_A_SECRET:
            raise jwt.InvalidAlgorithmError
        return jwt.Key.load(secret.get_secret_value(), algorithm)
