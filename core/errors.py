"""The one exception that users are meant to see."""

import logging


class KarstError(Exception):
    """A refusal. Its message names the thing, the cause and the way out."""


def describe(error: BaseException | None) -> str:
    """One line for the panel. A fault that is not a refusal also goes to the console, in full."""
    if isinstance(error, KarstError):
        return str(error)
    logging.getLogger("karst").error("Karst failed to build part of the terrain", exc_info=error)
    return f"{type(error).__name__}: {error}"
