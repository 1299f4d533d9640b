"""The one timer that runs every terrain on screen."""

import time
from typing import Any

import bpy

from ..core.errors import describe
from . import main_thread, registry, transient
from .compiling import compiling
from .creation import CLIP_PER_VIEW_DISTANCE
from .settings import terrain_objects
from .viewports import fit_clipping, redraw_sidebars

_BUSY, _IDLE, _PANEL_SECONDS = 0.004, 0.15, 0.25

to_frame: set[int] = set()  # new terrains that the views should be pointed at, once there is ground


class _Watch:
    def __init__(self) -> None:
        self.terrains: list[tuple[Any, Any]] = []  # objects and their scenes
        self.census: object = None
        self.reach: dict[int, float] = {}
        self.panel_due, self.was_busy, self.status = 0.0, False, ""


_watch = _Watch()


def start() -> None:
    global _watch
    _watch = _Watch()
    bpy.app.timers.register(step, persistent=True)


def stop() -> None:
    if bpy.app.timers.is_registered(step):
        bpy.app.timers.unregister(step)
    _show_status("")


def step() -> float:
    main_thread.serve()
    if bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"):
        return _IDLE / 4
    scenes = list({window.scene: None for window in bpy.context.window_manager.windows})
    census = registry.prune_if_changed(), [scene.session_uid for scene in scenes]
    if census != _watch.census or not all(transient.is_alive(obj) for obj, _ in _watch.terrains):
        _watch.census = census
        _watch.terrains = list({obj: (obj, scene) for scene in scenes for obj in terrain_objects(scene)}.values())
    if _watch.terrains:
        compiling.start()
    waiting = bool(_watch.terrains and compiling.status and not compiling.error)
    _show_status(f"Karst: {compiling.status}... (slow only the first time)" if waiting else "")
    busy = not compiling.status and any([_tick(obj, scene) for obj, scene in _watch.terrains])  # noqa: C419 - all must run
    if ((busy or waiting) and time.perf_counter() > _watch.panel_due) or _watch.was_busy != (busy or waiting):
        _watch.panel_due, _watch.was_busy = time.perf_counter() + _PANEL_SECONDS, busy or waiting
        redraw_sidebars()
    return _BUSY if busy else _IDLE / 4 if time.perf_counter() < _watch.panel_due + _PANEL_SECONDS else _IDLE


def _show_status(text: str) -> None:
    if text != _watch.status:
        _watch.status = text
        for window in bpy.context.window_manager.windows:
            with bpy.context.temp_override(window=window):
                window.workspace.status_text_set(text or None)


def _tick(obj: Any, scene: Any) -> bool:
    from .viewer import frame

    stream = registry.stream_of(obj)
    try:
        shaping, field = stream.follower.tick(), stream.state.field
        if obj.session_uid in to_frame:
            to_frame.remove(obj.session_uid)
            frame(obj, field, stream.state.view.view_distance)
        reach = stream.state.view.view_distance * max(map(abs, obj.scale)) * CLIP_PER_VIEW_DISTANCE
        if reach > _watch.reach.setdefault(obj.session_uid, reach):
            _watch.reach[obj.session_uid] = reach
            fit_clipping(scene, reach)
        if not scene.render.use_lock_interface and not scene.library:
            scene.render.use_lock_interface = True
        busy = obj.visible_get() and stream.tick(stream.viewer.find(obj, scene, field))
        stream.follow_visibility()
    except Exception as error:  # a timer that raises is never called again
        if str(error) not in stream.problem:
            stream.problem = describe(error)
            redraw_sidebars()
        return False
    if stream.problem:
        stream.problem = ""
        redraw_sidebars()
    return bool(busy or shaping)
