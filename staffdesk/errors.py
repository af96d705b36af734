"""The one exception family. Each kind is mapped once to HTTP, to SSE and to the terminal."""

from staffdesk.texts import Language, say


class StaffdeskError(Exception):
    """A failure with a stable code and a message that says what to do.

    The message is the text `errors.<code>` in the reader's language, filled from `details`.
    Errors that only an operator sees pass an English `message` instead.
    """

    def __init__(self, code: str, message: str | None = None, /, **details: object) -> None:
        super().__init__(code)
        self.code = code
        self.details = details
        self._message = message

    def message(self, language: Language = "en") -> str:
        return self._message or say(language, f"errors.{self.code}", **self.details)

    def as_json(self, language: Language = "en") -> dict[str, str]:
        return {"code": self.code, "message": self.message(language)}

    def __str__(self) -> str:
        return self.message()


class Invalid(StaffdeskError):
    """The input cannot be used as it is."""


class Unauthenticated(StaffdeskError):
    """Nobody is signed in."""


class Forbidden(StaffdeskError):
    """The caller may not do this."""


class NotFound(StaffdeskError):
    """It does not exist, or it is someone else's."""


class Conflict(StaffdeskError):
    """The present state does not allow it."""


class TooLarge(StaffdeskError):
    """Past a stated limit on size."""


class RateLimited(StaffdeskError):
    """Past a stated limit on use."""


class Unavailable(StaffdeskError):
    """Something that the service depends on is not working."""


class Misconfigured(StaffdeskError):
    """A setting, or the installation, needs fixing."""
