"""A world's edits and heightmap, stored in the .blend.

Records are byte properties of empty holder meshes, which autosave, Append and undo all carry, with or
without the add-on. What is stored is the truth: after an undo, the world is read back from it.
"""

import secrets
import zlib
from collections import deque
from typing import Any

import bpy

from ...core.field.edits.edits import Edits
from ...core.field.height.drained import DrainedGround
from ...core.heightmaps.elevation import Elevation
from ...core.worldfile.drainage_records import drainage_from, drainage_records
from ...core.worldfile.edit_records import edit_records, edits_after, is_edit_record
from ...core.worldfile.elevation_records import ELEVATION_RECORD, elevation_from, elevation_records
from ...core.worldfile.records import DamagedError, check_version
from ..common.linking import is_linked
from .holders import new_holder, put_records

# Many small holders keep an undo step from reading back more than a little of the world.
_HOLDERS = 64
_REVISION = "revision"
_DRAINAGE, _DRAINAGE_KEY = "drainage", "drainage_key"


def _fingerprint(record: Any) -> object:
    return (record[:8], len(record)) if isinstance(record, bytes) else None


class RecordStore:
    def __init__(self) -> None:
        self.edits = Edits()
        self.elevation: Elevation | None = None
        # The bytes of records that each recent stroke replaced, which Blender's undo steps still hold.
        self.superseded: deque[int] = deque(maxlen=bpy.context.preferences.edit.undo_steps)
        self._elevation_header: object = None
        self._seen: dict[str, tuple[object, dict[str, object]]] = {}  # by holder: revision and fingerprints

    def load(self, settings: Any) -> None:
        """Catch up with the .blend, reading only what differs. Raises `DamagedError`."""
        check_version(settings.version)
        holders = {item.name: item.mesh for item in settings.holders}
        seen = dict(self._seen)
        changes = dict[str, Any]()
        for name in holders.keys() | seen.keys():
            mesh = holders.get(name)
            if name in holders and mesh is None:
                raise DamagedError("is damaged: one of the hidden meshes that hold its edits has been deleted")
            revision, before = seen.get(name, (None, {}))
            if mesh is None or mesh.get(_REVISION, "") != revision:
                records = {key: value for key, value in mesh.items() if is_edit_record(key)} if mesh else {}
                seen[name] = (
                    mesh and mesh.get(_REVISION, ""),
                    {key: _fingerprint(value) for key, value in records.items()},
                )
                changes |= dict.fromkeys(before.keys() - records.keys())
                changes |= {key: value for key, value in records.items() if before.get(key, ()) != _fingerprint(value)}
        edits = edits_after(self.edits, changes) if changes else self.edits
        header = settings.elevation and settings.elevation.get(ELEVATION_RECORD, b"")
        if header != self._elevation_header:
            self.elevation = elevation_from(dict(settings.elevation.items())) if settings.elevation else None
        self.edits = edits
        self._seen = seen
        self._elevation_header = header

    def save_edits(self, settings: Any, edits: Edits) -> None:
        by_holder: dict[str, dict[str, bytes | None]] = {}
        for key, record in edit_records(edits, self.edits).items():
            by_holder.setdefault(str(zlib.crc32(key.encode()) % _HOLDERS), {})[key] = record
        replaced = 0
        for name, records in by_holder.items():
            if (item := settings.holders.get(name)) is None:
                item = settings.holders.add()
                item.name = name
                item.mesh = new_holder("Edits")
            elif item.mesh.users > 1 or item.mesh.library:
                item.mesh = item.mesh.copy()  # it is shared with a duplicate
            fingerprints = self._seen.get(name, (None, {}))[1]
            for key, record in records.items():
                # Blender cuts bytes short at their first zero when they are assigned over older ones.
                replaced += len(item.mesh.pop(key, b""))
                fingerprints.pop(key, None)
                if record is not None:
                    item.mesh[key], fingerprints[key] = record, _fingerprint(record)
            item.mesh[_REVISION] = revision = secrets.token_hex(8)
            self._seen[name] = revision, fingerprints
        self.edits = edits
        self.superseded.append(replaced)

    def drained(self, obj: Any, key: str) -> DrainedGround | None:
        """The stored drained ground, if it is that of a key. Raises `DamagedError`."""
        return drainage_from(dict(obj.karst.get(_DRAINAGE, {}))) if obj.karst.get(_DRAINAGE_KEY) == key else None

    def save_drained(self, obj: Any, ground: DrainedGround | None) -> None:
        """These records are the terrain's own properties, since the timer must make no datablock."""
        key = ground.key if ground else None
        if not is_linked(obj) and obj.karst.get(_DRAINAGE_KEY) != key:
            put_records(obj.karst, _DRAINAGE, key, drainage_records(ground) if ground else ())

    def save_elevation(self, settings: Any, elevation: Elevation | None) -> None:
        if elevation is self.elevation:
            return
        holder = None
        if elevation is not None:
            holder = new_holder("Heightmap")
            for key, record in elevation_records(elevation):
                holder[key] = record
        before, settings.elevation = settings.elevation, holder
        if before and not before.users:
            bpy.data.meshes.remove(before)
        self.elevation = elevation
        self._elevation_header = holder and holder[ELEVATION_RECORD]
