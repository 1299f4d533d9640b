"""The terrains that are running. Kernels load only once there is one."""

import contextlib
from collections import Counter
from typing import TYPE_CHECKING, Any

import bpy

from ...core.base.errors import KarstError
from ...core.base.memory import release_memory
from ..common import change_tracking, runtime_data
from ..display import homes
from ..materials.owned_blocks import own_key, remove_unused
from ..properties import collider
from ..properties.cave_places import PLACES
from ..properties.landform_handles import LANDFORMS
from ..properties.section_plane import remove_orphan_planes
from ..properties.terrain import all_terrains, terrain_objects

if TYPE_CHECKING:
    from .live_terrain import LiveTerrain

running: dict[int, "LiveTerrain"] = {}  # by the object's session_uid, which undo and renaming keep
_last_count: object = None


def live_terrain_of(obj: Any) -> "LiveTerrain":
    if obj.session_uid not in running:
        from .live_terrain import LiveTerrain

        running[obj.session_uid] = LiveTerrain(obj, sweep)
    return running[obj.session_uid]


def reserve_for_all(scene: Any) -> None:
    """Once a second terrain is built, link the first objects of all that have none.

    Blender rebuilds its whole depsgraph after any object is linked, which for each terrain in turn would be quadratic.
    """
    if any(live.streamer for live in running.values()):
        for obj in terrain_objects(scene):
            if obj.visible_get() and not (obj.library or live_terrain_of(obj).display.pool.slots):
                with contextlib.suppress(KarstError):  # which its own build will raise
                    live_terrain_of(obj).reserve_objects()


def sweep() -> None:
    runtime_data.remove_all_but({uid for live in running.values() for uid in live.display.claims()})


def prune() -> None:
    """Stop the terrains that are no longer in any scene, as themselves or as instances, and remove what they leave."""
    terrains = all_terrains()
    instanced = {uid for uid, live in running.items() if live.display.pool.homes.instanced}
    present = {obj.session_uid for obj in terrains if obj.session_uid in instanced or obj.users_scene}
    for obj in terrains:
        if obj.session_uid not in instanced:
            homes.release(obj)
    keys = Counter(obj.karst.key for obj in terrains)
    for obj in terrains:
        if keys[obj.karst.key] > 1 and not obj.library:
            own_key(obj)  # while it is still known which is the duplicate
    _stop([uid for uid in running if uid not in present])
    collider.match_terrains(terrains)
    LANDFORMS.remove_orphans(terrains)
    PLACES.remove_orphans(terrains)
    remove_orphan_planes()


def prune_if_changed() -> object:
    """Counting is far cheaper than looking at every object. Returns what was counted."""
    global _last_count
    if _last_count != _count():
        prune()
        _last_count = _count()
    return _last_count


def _count() -> object:
    return (
        len(bpy.data.objects),
        [(scene.session_uid, len(scene.objects)) for scene in bpy.data.scenes],
        change_tracking.revision(),
    )


def release_terrains() -> None:
    """Leave no terrain pointing to data that is not saved. The next tick puts that right again."""
    for obj in all_terrains():
        homes.release(obj)


def stop_all() -> None:
    release_terrains()
    _stop(list(running))


def _stop(uids: list[int]) -> None:
    keys = [running[uid].key for uid in uids]
    for uid in uids:
        running.pop(uid).close()
    sweep()
    for key in keys:
        remove_unused(key)
    if uids:
        release_memory()
