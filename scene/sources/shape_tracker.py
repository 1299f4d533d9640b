"""Keeping shapes in step with their source objects."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...core.base.steps import Steps, waiting_for
from ...core.settings.shapes import ShapeOptions
from ...core.settings.streaming import default_threads
from ..common import change_tracking
from ..common.linking import is_linked
from ..properties import generate
from ..properties.shapes import ABSENT, members_of
from ..storage.shape_list import SOURCE_HASH
from ..storage.terrain_state import TerrainState
from .shape_sampling import (
    SampledShape,
    evaluated_sources,
    follows_ground,
    name_of,
    sample_shape,
    source_geometry,
    source_hash,
)

_FRAME_SECONDS = 0.012


def _lies_in_another_scene(source: Any, terrain: Any, scene: Any) -> bool:
    """Whether a source that this scene lacks is beside the terrain in another. Its shape then stays as it is."""
    scenes = source.users_scene
    return not source.hide_viewport and scene not in scenes and any(each in scenes for each in terrain.users_scene)


def _watched(objects: Iterable[Any]) -> Iterator[tuple[int, int]]:
    """What changes when these objects do, or the collections that they instance."""
    for obj in objects:
        yield obj.session_uid, change_tracking.activity(obj)
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            yield from _watched(obj.instance_collection.all_objects)


def _entries(shapes: Any) -> list[str]:
    """What tells the entries of the list apart. Blender lists their names far faster than Python reads their keys."""
    names = shapes.keys()
    return names if len(set(names)) == len(names) else [item.key for item in shapes]


class ShapeTracker:
    def __init__(self, state: TerrainState) -> None:
        self.problems: dict[str, str] = {}  # by the shape's key; it keeps its last samples meanwhile
        self.is_watching = False
        self._state = state
        self._entry_names: list[str] = []
        self._places: dict[str, int] = {}  # of each key in the list
        self._revision: int | None = None  # that of the settings, when every shape was last looked at
        self._activity = 0
        self._ground: object = None  # what the shapes that follow it were last looked at on
        self._followers: set[str] = set()
        self._watchers: defaultdict[int, set[str]] = defaultdict(set)  # the shapes that each object is a part of
        self._due: set[str] = set()
        self._seen: dict[str, object] = {}
        self._making: dict[str, Future[SampledShape]] = {}
        self._pool = ThreadPoolExecutor(default_threads(), "karst-shape")

    @property
    def problem(self) -> str:
        in_use = (item for item in self._state.object.karst.shapes if item.enabled and not item.get(ABSENT))
        return (
            next((self.problems[item.key] for item in in_use if item.key in self.problems), "") if self.problems else ""
        )

    def tick(self) -> bool:
        return self.follow(_FRAME_SECONDS if self._state.streaming.threads else None)

    def follow(self, patience: float | None = None) -> bool:
        """Wait `patience` seconds at most for a shape that has changed. True while one is being made."""
        obj = self._state.object
        # A script's own changes to the list call no update.
        if self._entry_names != (entries := _entries(obj.karst.shapes)):
            self._entry_names = entries
            change_tracking.settings_changed(obj)
        self.is_watching = bool(obj.karst.shapes) and not is_linked(obj)
        if not self.is_watching:
            self._seen.clear()
            return False
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self._collect(None if patience is None else 0)
        if obj.evaluated_get(depsgraph).is_evaluated and (items := self._take_due()):  # else its place is not known
            self._look(items, depsgraph)
        self._collect(patience)
        # One that follows the ground may now have another shape to meet.
        is_due = False
        if self._followers and obj.evaluated_get(depsgraph).is_evaluated:
            is_due = self._ground != self._ground_now()
        return self.follow() if is_due and patience is None else is_due or bool(self._making)

    def follow_render(self, depsgraph: Any, moving: set[int]) -> None:
        """Only what is `moving`: a render's own modifier levels must not change the ground."""
        terrain = self._state.object
        for item in terrain.karst.shapes:
            members = members_of(item)
            is_moving = any(each.session_uid in moving for each in (terrain, *members))
            if item.frozen or not (is_moving or follows_ground(item)):
                continue
            objects = [obj.evaluated_get(depsgraph) for obj in members if obj.users_collection]
            enabled = [obj for obj in objects if not obj.hide_viewport]
            keyed = (each.animation_data and each.name in depsgraph.view_layer.objects for each in members)
            if any(keyed):  # a keyframe may disable it
                self._set_absent(item, not enabled)
            follows = item.automatic and item.enabled and not item.get(ABSENT)
            if follows and enabled and all(obj.is_evaluated for obj in enabled):
                self._collect(None)
                self._start(item, enabled, depsgraph)
                self._seen.pop(item.key, None)
        self._collect(None)
        self._revision = None

    def updating(self, item: Any) -> Steps[None]:
        """Make one shape now, automatic or not."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self._collect(None)
        if not (objects := evaluated_sources(members_of(item), depsgraph)):
            raise KarstError(f"{name_of(item)} has no source in this view layer to update from.")
        self._start(item, objects, depsgraph, anew=follows_ground(item))
        if making := self._making.pop(item.key, None):  # or a tick would show it, even if this is cancelled
            yield from waiting_for(making)
            self._making[item.key] = making
        self._collect(None)
        if problem := self.problems.get(item.key):
            raise KarstError(problem)

    def forget_work(self) -> None:
        """After an undo, a shape that was being made would replace the samples that the undo has brought back."""
        while self._making:
            key, making = self._making.popitem()
            making.cancel()
            self._seen.pop(key, None)

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _item(self, key: str) -> Any:
        shapes = self._state.object.karst.shapes
        at = self._places.get(key, len(shapes))
        if at >= len(shapes) or shapes[at].key != key:
            self._places = {item.key: at for at, item in enumerate(shapes)}
        return shapes[self._places[key]] if key in self._places else None

    def _take_due(self) -> list[Any]:
        """The shapes that may have changed since this was last called."""
        obj = self._state.object
        evaluated = change_tracking.evaluated_since(self._activity)
        self._activity = change_tracking.activity()
        due, self._due = self._due, set()
        if self._ground != (ground := self._ground_now()):
            self._ground = ground
            due |= self._followers
        revision = change_tracking.revision(obj)
        if self._revision != revision or {obj.session_uid, change_tracking.SCENE_CONTENTS} & set(evaluated):
            self._revision = revision
            self._watchers.clear()
            self._followers.clear()
            return list(obj.karst.shapes)
        due.update(*(self._watchers.get(uid, ()) for uid in evaluated))
        return [item for item in map(self._item, due) if item is not None]

    def _ground_now(self) -> object:
        """None until the drainage and the rivers are ready."""
        field = self._state.stored
        return (field.landscape.ground_key, field.waters, field.edits.shapes) if self._state.is_settled else None

    def _look(self, items: list[Any], depsgraph: Any) -> None:
        obj, field = self._state.object, self._state.field
        shared = change_tracking.revision(), obj.matrix_world.copy(), field.voxel_size
        for item in items:
            if is_follower := follows_ground(item):
                self._followers.add(item.key)
            if item.frozen or item.key in self._making:
                continue
            members = members_of(item)
            objects = evaluated_sources(members, depsgraph)
            if len(objects) < len(members) and any(
                _lies_in_another_scene(each, obj, depsgraph.scene) for each in members
            ):
                continue
            self._set_absent(item, not objects)
            if objects and item.automatic and item.enabled:
                changes = list(_watched(each.original for each in objects))
                for uid, _ in changes:
                    self._watchers[uid].add(item.key)
                seen = (
                    shared,
                    changes,
                    [getattr(item, name) for name, _, _ in ShapeOptions.declared()],
                    is_follower and self._ground,
                )
                if self._seen.get(item.key) != seen and (self._ground or not is_follower):
                    self._seen[item.key] = seen
                    self._start(item, objects, depsgraph)

    def _set_absent(self, item: Any, absent: bool) -> None:
        if bool(item.get(ABSENT)) != absent:
            item[ABSENT] = absent
            change_tracking.settings_changed(self._state.object)

    def _start(self, item: Any, objects: list[Any], depsgraph: Any, anew: bool = False) -> None:
        name = name_of(item)
        options = generate.read_settings(ShapeOptions, item)
        field = self._state.under_shape(item) if options.follows_ground else self._state.field
        self.problems.pop(item.key, None)
        try:
            geometry = source_geometry(self._state.object, name, objects, options, depsgraph)
        except KarstError as error:
            self.problems[item.key] = str(error)
            return
        hashed = source_hash(item.key, field, geometry, options)
        if anew or hashed != item.get(SOURCE_HASH, "").partition(":")[0]:
            self._making[item.key] = self._pool.submit(sample_shape, hashed, field, name, geometry, options)

    def _collect(self, patience: float | None) -> None:
        for key, making in list(self._making.items()):
            if wait([making], patience).not_done:
                patience = 0
                continue
            del self._making[key]
            self._due.add(key)  # its source may have changed meanwhile
            item = self._item(key)
            try:
                if item is not None:
                    self._state.shapes.put(item, *making.result())
                    self._state.reload_shapes()
            except KarstError as error:
                self.problems[key] = str(error)
            except Exception:
                self._seen.pop(key, None)  # so that it is tried again
                raise
