"""A world's cave network, stored in the .blend as the terrain's own properties."""

from typing import Any

from ...core.caves.network import has_its_caves, known_caves
from ...core.field.caves.network import NO_CAVES, caves_key
from ...core.field.snapshot import Field
from ...core.worldfile.cave_records import cave_records, caves_from
from ..common.linking import is_linked
from .holders import put_records

_NAME = "cave_network"
_KEY = f"{_NAME}_key"


def with_stored_caves(settings: Any, field: Field) -> Field:
    """With its own caves if they are stored or remembered, and else those that it had. Raises `DamagedError`."""
    if has_its_caves(field):
        return field
    if settings.get(_KEY) == caves_key(field.landscape):
        return field.with_caves(caves_from(dict(settings.get(_NAME, {}))))
    return field.with_caves(known_caves(field) or field.caves)


def save_caves(obj: Any, field: Field) -> None:
    """Store the field's caves, if they match its landscape and are not stored yet."""
    caves = field.caves
    if has_its_caves(field) and obj.karst.get(_KEY, "") != caves.key and not is_linked(obj):
        put_records(obj.karst, _NAME, caves.key, () if caves is NO_CAVES else cave_records(caves))
