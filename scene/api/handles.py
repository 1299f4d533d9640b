"""Entries of a terrain's lists as scripts hold them. Each is found anew at each use: Blender moves the entries."""

from typing import TYPE_CHECKING, Any

from ...core.base.errors import KarstError, brief

if TYPE_CHECKING:
    from .terrain import Terrain


class _Handle:
    _list: str
    _noun: str
    _gone: str

    def __init__(self, terrain: "Terrain", key: str) -> None:
        self.__dict__.update(_terrain=terrain, _key=key)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as when it is being copied, and has no terrain yet
            raise AttributeError(name)
        return getattr(self._entry(), name)

    def __setattr__(self, name: str, value: Any) -> None:
        entry = self._entry()
        known = [each.identifier for each in entry.bl_rna.properties if not (each.is_hidden or each.is_readonly)]
        if name not in entry.bl_rna.properties and not isinstance(getattr(type(entry), name, None), property):
            raise KarstError(f"A {self._noun} has no setting {brief(name)}; choose from {', '.join(known)}.")
        try:
            setattr(entry, name, value)
        except (TypeError, ValueError, OverflowError, ReferenceError) as error:
            raise KarstError(f"A {self._noun}'s {name} cannot be {brief(value)}: {error}") from None

    def _entry(self) -> Any:
        for item in getattr(self._terrain.settings, self._list):
            if item.key == self._key:
                return item
        raise KarstError(f"This {self._noun} has been {self._gone}.")


class ShapeHandle(_Handle):
    """An entry of `settings.shapes`."""

    _list, _noun, _gone = "shapes", "shape", "removed or applied"


class ScatterHandle(_Handle):
    """An entry of `settings.scatter_rules`."""

    _list, _noun, _gone = "scatter_rules", "scatter rule", "removed"
