"""Checking a value against its declared range."""

import math
import numbers
from collections.abc import Collection
from typing import Any, NamedTuple

from .errors import KarstError, brief

_HUGE = 1e38  # no setting goes so far, and a larger integer may not convert to a float


class Off(NamedTuple):
    """A value that stands for no amount at all. The interface shows a tick box and a word in its place."""

    value: float
    word: str  # such as "None" or "Automatic"
    start: float  # what ticking the box gives


class Spec(NamedTuple):
    label: str
    tip: str
    low: float = -math.inf
    high: float = math.inf
    unit: str = ""
    choices: tuple[str, ...] = ()
    off: Off | None = None

    @property
    def script_tip(self) -> str:
        """A script has no tick box, so it needs the value."""
        return f"{self.tip}. {self.off.value:,g} means {self.off.word.lower()}" if self.off else self.tip


def checked_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise KarstError(f"{name} is {brief(value)}; choose one of {', '.join(choices)}.")
    return value


def checked_flag(name: str, value: Any) -> bool:
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise KarstError(f"{name} is {brief(value)}; it must be True or False.")
    return bool(value)


def checked(name: str, value: Any, default: Any, spec: Spec) -> Any:
    """`value` as the type of `default`, or a refusal that names the setting."""
    if isinstance(default, str):
        return checked_choice(name, value, spec.choices)
    if isinstance(default, bool):
        return checked_flag(name, value)
    whole = isinstance(default, int)
    if isinstance(value, numbers.Integral if whole else numbers.Real) and -_HUGE < value < _HUGE:  # type: ignore[operator]
        # Six digits survive Blender's float32 properties, so a .blend and a script agree.
        number = int(value) if whole else float(f"{float(value):.6g}")  # type: ignore[call-overload]
        if spec.low <= number <= spec.high:
            return number
    kind = "a whole number" if whole else "a number"
    limits = f"from {spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".rstrip()
    raise KarstError(f"{name} is {brief(value)}; it must be {kind} {limits}.")
