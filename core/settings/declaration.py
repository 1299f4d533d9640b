"""Declaring a setting once, for the core, the Blender property and the manual."""

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self, TypeVar

from ..base.checks import Off as Off
from ..base.checks import Spec, checked
from ..base.errors import KarstError, brief
from ..base.units import MAX_HEIGHT_METRES

T = TypeVar("T")
S = TypeVar("S", bound="Settings")
Values = dict[str, Any]  # settings by their names
SEEDS = -(2**31), 2**31 - 1
HEIGHTS = -12_000, 12_000, "m"
WORLD_HEIGHTS = -MAX_HEIGHT_METRES, MAX_HEIGHT_METRES, "m"
NO_LIMIT = "No Limit"


def setting(
    default: T,
    label: str,
    tip: str,
    low: float = -math.inf,
    high: float = math.inf,
    unit: str = "",
    choices: tuple[str, ...] = (),
    off: Off | None = None,
) -> T:
    spec = Spec(label, tip, low, high, unit, choices, off)
    return dataclasses.field(default=default, metadata={"spec": spec})


def lower_limit(label: str, tip: str, low: float, high: float, unit: str = "", *, start: float) -> float:
    """It limits nothing while it is at the end of its range, which is its default."""
    return setting(float(low), label, tip, low, high, unit, off=Off(low, NO_LIMIT, start))


def upper_limit(label: str, tip: str, low: float, high: float, unit: str = "", *, start: float) -> float:
    return setting(float(high), label, tip, low, high, unit, off=Off(high, NO_LIMIT, start))


def list_of(kind: type[T], most: int) -> tuple[T, ...]:
    """A setting that is a list of groups. Scripts may give a dict for any of them."""
    return dataclasses.field(default=(), metadata={"kind": kind, "most": most})


def checked_list(name: str, items: Any, kind: type[S], most: int) -> tuple[S, ...]:
    if not isinstance(items, Sequence) or isinstance(items, str):
        raise KarstError(f"{name} is {brief(items)}; it must be a list.")
    if len(items) > most:
        raise KarstError(f"There are {len(items):,} {name}, and the limit is {most:,}.")
    for item in items:
        if not isinstance(item, kind | Mapping):
            raise KarstError(f"{name} holds {brief(item)}; each must be a {kind.__name__}, or a dict of its settings.")
    return tuple(kind.from_dict(item) if isinstance(item, Mapping) else item for item in items)


def _keywords(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(key): value for key, value in values.items()}


@dataclasses.dataclass(frozen=True)
class Settings:
    """An immutable group of checked settings. A field may itself be such a group, or a list of them."""

    def __post_init__(self) -> None:
        for name, default, spec in self.declared():
            value = getattr(self, name)
            if spec is not None:
                object.__setattr__(self, name, checked(name, value, default, spec))
            elif isinstance(value, Mapping):
                object.__setattr__(self, name, default.replace(**_keywords(value)))
            elif not isinstance(value, type(default)):
                raise KarstError(f"{name} is {brief(value)}; it must be a group of settings.")
        for name, kind, most in self.lists():
            object.__setattr__(self, name, checked_list(name, getattr(self, name), kind, most))

    @classmethod
    @functools.cache
    def declared(cls) -> tuple[tuple[str, Any, Spec | None], ...]:
        """Name, default and spec of each setting. A nested group has no spec."""
        return tuple(
            (field.name, field.default, field.metadata.get("spec"))
            for field in dataclasses.fields(cls)
            if "spec" in field.metadata or isinstance(field.default, Settings)
        )

    @classmethod
    def spec_of(cls, name: str) -> Spec:
        return next(spec for key, _, spec in cls.declared() if key == name and spec)

    @classmethod
    @functools.cache
    def lists(cls) -> tuple[tuple[str, type["Settings"], int], ...]:
        """Name, kind of entry and greatest length of each list."""
        return tuple(
            (field.name, field.metadata["kind"], field.metadata["most"])
            for field in dataclasses.fields(cls)
            if "kind" in field.metadata
        )

    @classmethod
    def from_dict(cls, values: Mapping[Any, Any]) -> Self:
        return cls._defaults_for(values).replace(**_keywords(values))

    @classmethod
    def _defaults_for(cls, values: Mapping[Any, Any]) -> Self:
        return cls()

    def to_dict(self) -> dict[str, Any]:
        values = {
            name: getattr(self, name) if spec else getattr(self, name).to_dict() for name, _, spec in self.declared()
        }
        return values | {name: [item.to_dict() for item in getattr(self, name)] for name, _, _ in self.lists()}

    @classmethod
    @functools.cache
    def defaults(cls) -> Self:
        return cls()

    def changed_from(self, usual: "Settings", ignored: Sequence[str] = ()) -> dict[str, Any]:
        """The values that differ from `usual`, for cache keys. A setting that a later release adds changes no key."""
        defaults = usual.to_dict()
        values = {name: value for name, value in self.to_dict().items() if value != defaults[name]}
        for name in "from_preset", *ignored:
            values.pop(name, None)
        for name, _, spec in self.declared():
            if spec is None and name in values:
                values[name] = getattr(self, name).changed_from(getattr(usual, name))
        for name, kind, _ in self.lists():
            if name in values:
                values[name] = [item.changed_from(kind.defaults()) for item in getattr(self, name)]
        return values

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some settings changed. A dict changes part of a nested group."""
        known = [field.name for field in dataclasses.fields(self)]
        for name, value in changes.items():
            if name not in known:
                raise KarstError(f"There is no setting {brief(name)}; choose from {', '.join(known)}.")
            group = getattr(self, name)
            if isinstance(group, Settings) and isinstance(value, Mapping):
                changes[name] = group.replace(**_keywords(value))
        return dataclasses.replace(self, **changes)
