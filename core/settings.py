"""Declaring a setting once, for the core, the Blender property and the manual."""

import dataclasses
import math
import numbers
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar

from .errors import KarstError, brief

T = TypeVar("T")
_HUGE = 1e38  # no setting goes so far, and a larger integer may not convert to a float


class Spec(NamedTuple):
    label: str
    tip: str
    low: float = -math.inf
    high: float = math.inf
    unit: str = ""
    choices: tuple[str, ...] = ()


def setting(
    default: T,
    label: str,
    tip: str,
    low: float = -math.inf,
    high: float = math.inf,
    unit: str = "",
    choices: tuple[str, ...] = (),
) -> T:
    spec = Spec(label, tip, low, high, unit, choices)
    return dataclasses.field(default=default, metadata={"spec": spec})


def checked(name: str, value: Any, default: Any, spec: Spec) -> Any:
    """`value` as the type of `default`, or a refusal that names the setting."""
    if isinstance(default, str):
        if not isinstance(value, str) or value not in spec.choices:
            raise KarstError(f"{name} is {brief(value)}; choose one of {', '.join(spec.choices)}.")
        return value
    if isinstance(default, bool):
        if getattr(value, "ndim", 0) or value not in (True, False):
            raise KarstError(f"{name} is {brief(value)}; it must be True or False.")
        return bool(value)
    whole = isinstance(default, int)
    if isinstance(value, numbers.Integral if whole else numbers.Real) and -_HUGE < value < _HUGE:  # type: ignore[operator]
        # Six digits survive Blender's float32 properties, so a .blend and a script agree.
        number = int(value) if whole else float(f"{float(value):.6g}")  # type: ignore[call-overload]
        if spec.low <= number <= spec.high:
            return number
    kind = "a whole number" if whole else "a number"
    limits = f"from {spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".rstrip()
    raise KarstError(f"{name} is {brief(value)}; it must be {kind} {limits}.")


@dataclasses.dataclass(frozen=True)
class Settings:
    """An immutable group of checked settings. A field may itself be such a group."""

    def __post_init__(self) -> None:
        for name, default, spec in self.declared():
            value = getattr(self, name)
            if spec is not None:
                object.__setattr__(self, name, checked(name, value, default, spec))
            elif not isinstance(value, type(default)):
                raise KarstError(f"{name} is {brief(value)}; it must be a group of settings.")

    @classmethod
    def declared(cls) -> Iterator[tuple[str, Any, Spec | None]]:
        """Name, default and spec of each setting. A nested group has no spec."""
        for field in dataclasses.fields(cls):
            if "spec" in field.metadata or isinstance(field.default, Settings):
                yield field.name, field.default, field.metadata.get("spec")

    def to_dict(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) if spec else getattr(self, name).to_dict() for name, _, spec in self.declared()
        }

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some settings changed. A dict changes part of a nested group."""
        known = [field.name for field in dataclasses.fields(self)]
        for name, value in changes.items():
            if name not in known:
                raise KarstError(f"There is no setting {brief(name)}; choose from {', '.join(known)}.")
            group = getattr(self, name)
            if isinstance(group, Settings) and isinstance(value, Mapping):
                changes[name] = group.replace(**{str(key): each for key, each in value.items()})
        return dataclasses.replace(self, **changes)
