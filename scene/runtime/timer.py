"""The one timer that runs every terrain on screen."""

import time
from typing import Any

import bpy

from ...core.base.errors import log_and_summarise, summary
from ..common import change_tracking, main_thread, runtime_data
from ..common.framing import frame
from ..common.viewports import clip_distance, fit_clipping, leading_viewport, redraw_sidebars
from ..properties.terrain import all_terrains, terrain_objects
from . import operations, registry, render_stop, work
from .frame_pace import FramePace
from .instances import nearest, viewport_instances
from .status_bar import Bar, show_background_work
from .warm_up import warm_up

_BUSY_INTERVAL = 0.004
_COOLDOWN_INTERVAL = 0.04
_IDLE_INTERVAL = 0.3  # for changes that redraw no view, since a redraw wakes the timer
_PANEL_REDRAW_SECONDS = 0.25
_LEAST_SHOWN_PROGRESS = 0.03

to_frame: set[int] = set()  # new terrains that the views should be pointed at, once there is ground


class _Watch:
    def __init__(self) -> None:
        self.terrains: list[tuple[Any, Any]] = []  # objects, and the scenes on screen that hold them
        self.census: object = None
        self.failure = ""
        self.reach: dict[int, float] = {}
        self.panel_due = 0.0
        self.was_working = self.is_idle = False
        self.waker: Any = None  # the draw handler
        self.pace = FramePace()


_watch = _Watch()


def start() -> None:
    global _watch
    _watch = _Watch()
    bpy.app.timers.register(step, persistent=True)
    _watch.waker = bpy.types.SpaceView3D.draw_handler_add(_wake, (), "WINDOW", "POST_PIXEL")


def stop() -> None:
    operations.cancel_all()
    if _watch.waker:
        bpy.types.SpaceView3D.draw_handler_remove(_watch.waker, "WINDOW")
        _watch.waker = None
    if bpy.app.timers.is_registered(step):
        bpy.app.timers.unregister(step)
    show_background_work(None)
    render_stop.remove_engine()


def _wake() -> None:
    """A view is drawn when it has moved or the scene has changed, so the terrains look at once."""
    if _watch.is_idle and bpy.app.timers.is_registered(step):
        _watch.is_idle = False
        bpy.app.timers.unregister(step)
        bpy.app.timers.register(step, persistent=True)


def step() -> float:
    _watch.is_idle = False
    try:
        interval = _step()
    except Exception as error:  # a timer that raises is never called again
        if summary(error) != _watch.failure:
            _watch.failure = log_and_summarise(error)
        for live in registry.running.values():
            live.problem = _watch.failure
        return _IDLE_INTERVAL
    _watch.failure = ""
    _watch.is_idle = interval == _IDLE_INTERVAL
    return interval


def _step() -> float:
    main_thread.serve()
    if bpy.app.is_job_running("RENDER") or bpy.app.is_job_running("OBJECT_BAKE"):
        return _COOLDOWN_INTERVAL
    render_stop.remove_engine()
    scenes = list({window.scene: None for window in bpy.context.window_manager.windows})
    census = registry.prune_if_changed(), [scene.session_uid for scene in scenes]
    if census != _watch.census or not all(runtime_data.is_alive(obj) for obj, _ in _watch.terrains):
        _watch.census = census
        homes = {obj: scene for scene in scenes for obj in terrain_objects(scene)}
        _watch.terrains = [(obj, homes.get(obj)) for obj in all_terrains()]
    shown = _shown_terrains(scenes)
    if shown:
        warm_up.start(shown[0][0])
    compiling = work.compiling() if shown else None
    show_background_work(Bar(compiling, "Karst is slow only the first time") if compiling else _stage_bar())
    busy = _tick_all([each for each in shown if warm_up.can_show(each[0])])
    _redraw_panels(busy or bool(compiling))
    if busy:
        return _BUSY_INTERVAL
    recently_busy = time.perf_counter() < _watch.panel_due + _PANEL_REDRAW_SECONDS
    return _COOLDOWN_INTERVAL if recently_busy else _IDLE_INTERVAL


def _tick_all(shown: list[tuple[Any, Any, Any]]) -> bool:
    """Once, unless Blender draws so slowly that a tick for each frame would take minutes to finish the view."""
    deadline = _watch.pace.deadline(time.perf_counter())
    while True:
        busy = any([_tick(*each) for each in shown])  # noqa: C419 - all must run
        if not busy or time.perf_counter() >= deadline:
            break
        time.sleep(_BUSY_INTERVAL)
    _watch.pace.note_end(time.perf_counter(), busy)
    return busy


def _redraw_panels(is_working: bool) -> None:
    """Now and then while there is work, and once when it starts or ends."""
    now = time.perf_counter()
    is_due = is_working and now > _watch.panel_due
    if is_due or is_working != _watch.was_working:
        _watch.panel_due = now + _PANEL_REDRAW_SECONDS
        _watch.was_working = is_working
        redraw_sidebars()


def _shown_terrains(scenes: list[Any]) -> list[tuple[Any, Any, Any]]:
    """Each terrain to run, its scene, and where only instances of it show, the matrix of the nearest."""
    shown = []
    instances = None
    for obj, home in _watch.terrains:
        scene, matrix = home, None
        if not (home and obj.visible_get()):
            instances = instances or {each: viewport_instances(each) for each in scenes}
            scene = next((each for each in scenes if obj in instances[each]), home)
            if scene and obj in instances[scene]:
                viewport = leading_viewport()
                matrix = nearest(instances[scene][obj], viewport.view.view_location if viewport else (0, 0, 0))
        if home or matrix is not None:
            shown.append((obj, scene, matrix))
        elif (live := registry.running.get(obj.session_uid)) and live.display.pool.homes.instanced:
            live.show_by_instancing(False)
            change_tracking.settings_changed()  # so that it is stopped, unless another scene has it
    return shown


def _stage_bar() -> Bar | None:
    for live in registry.running.values():
        stage = work.stage_of(live)
        # A drag keeps starting the drainage again, and the bar would flicker.
        if stage and (stage.name != work.DRAINING or (stage.share or 0) > _LEAST_SHOWN_PROGRESS):
            return Bar(stage, esc="Stop")
    return None


def _tick(obj: Any, scene: Any, instance: Any) -> bool:
    live = registry.live_terrain_of(obj)
    try:
        shaping = live.follow_sources()
        field = live.state.field
        if obj.session_uid in to_frame:
            to_frame.remove(obj.session_uid)
            frame(obj, field, live.state.view.view_distance)
        reach = clip_distance(obj)
        if reach > _watch.reach.setdefault(obj.session_uid, reach):
            _watch.reach[obj.session_uid] = reach
            fit_clipping(scene, obj)
        if not scene.render.use_lock_interface and not scene.library:
            scene.render.use_lock_interface = True
        live.show_by_instancing(instance is not None)
        busy = False
        if instance is not None or obj.visible_get():
            busy = live.tick(live.viewer.find(obj, scene, field, instance))
        else:
            live.restore_objects()
        live.is_refining = busy or shaping
        live.follow_visibility()
    except Exception as error:  # the other terrains go on
        if summary(error) != live.problem:
            live.problem = log_and_summarise(error)
            redraw_sidebars()
        return False
    if live.problem:
        live.problem = ""
        redraw_sidebars()
    return bool(busy or shaping)
