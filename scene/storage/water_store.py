"""A world's rivers and lakes, stored in the .blend.

Their records are the terrain's own properties, since the timer must make no datablock.
"""

from typing import Any

from ...core.base.hashing import key_of
from ...core.field.water.waters import NO_WATERS, Waters
from ...core.worldfile.water_records import (
    LAKES_RECORD,
    NETWORK_RECORD,
    lake_records,
    lakes_from,
    network_from,
    network_records,
)
from ..common.linking import is_linked
from .holders import put_records


def _keys_of(waters: Waters) -> tuple[str | None, str | None]:
    lakes = key_of([lake.key for lake in waters.added_lakes]) if waters.added_lakes else None
    return waters.network.content_key if waters.network else None, lakes


def _stored_keys(settings: Any) -> tuple[str | None, str | None]:
    return settings.get(f"{NETWORK_RECORD}_key"), settings.get(f"{LAKES_RECORD}_key")


class WaterStore:
    def __init__(self) -> None:
        self._keys = _keys_of(NO_WATERS)  # those of the .blend, when it was last read or written

    def load(self, settings: Any, known: Waters) -> Waters:
        """What is known, unless the .blend has changed, as it does in an undo. Raises `DamagedError`."""
        keys = _stored_keys(settings)
        if keys == self._keys:
            return known
        network, lakes = known.network, known.added_lakes
        if keys[0] != _keys_of(known)[0]:
            network = network_from(dict(settings.get(NETWORK_RECORD, {}))) if keys[0] else None
        if keys[1] != _keys_of(known)[1]:
            lakes = lakes_from(dict(settings.get(LAKES_RECORD, {}))) if keys[1] else ()
        self._keys = keys
        return Waters(network, lakes)

    def save(self, obj: Any, waters: Waters) -> None:
        keys = _keys_of(waters)
        if keys == self._keys or is_linked(obj):
            return
        if keys[0] != self._keys[0]:
            put_records(obj.karst, NETWORK_RECORD, keys[0], network_records(waters.network) if waters.network else ())
        if keys[1] != self._keys[1]:
            put_records(obj.karst, LAKES_RECORD, keys[1], lake_records(waters.added_lakes))
        self._keys = keys
