"""The one exception that users are meant to see, and the wording of messages."""

import logging
import reprlib

log = logging.getLogger("karst")
_LONGEST_VALUE = 120


class KarstError(Exception):
    """A refusal. Its message names the thing, the cause and the way out."""


class _ShortRepr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 2
        self.maxstring = self.maxother = _LONGEST_VALUE

    def repr_int(self, x: int, level: int) -> str:
        # Python refuses to print an integer of thousands of digits.
        return super().repr_int(x, level) if x.bit_length() < 1000 else "a huge number"


def brief(value: object) -> str:
    """Show a user's value in a message, however large the value is."""
    text = _ShortRepr().repr(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def printable(text: str) -> str:
    """Replace the undecodable bytes of a file's name, which Blender refuses in any string."""
    return text.encode(errors="replace").decode()


def summary(error: BaseException | None) -> str:
    """One line for the panel. It is never empty."""
    if isinstance(error, KarstError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def log_and_summarise(error: BaseException | None) -> str:
    """Log an error that is not a refusal with its traceback, and return its summary."""
    if not isinstance(error, KarstError):
        log.error("Karst met an unexpected error", exc_info=error)
    return summary(error)
