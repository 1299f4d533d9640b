"""Declaring a setting once, for the core, the Blender property and the manual."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any, Self, TypeVar

from ..base.checks import Spec, checked
from ..base.errors import KarstError, brief

T = TypeVar("T")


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
