"""Dabs, and the cost of a long history of strokes."""

import tempfile
from pathlib import Path

import numpy as np
from scenes import built_terrain, until_updated
from timing import Result, ms, seconds

from karst.core.sculpt.stroke import Stroke
from karst.core.settings.brush import Brush
from karst.scene.runtime.registry import live_terrain_of


def _dab(bpy, terrain, viewer, point, kind="dig", radius=8):
    """As the tool does it."""
    state = live_terrain_of(terrain.object).state
    state.unfinished = Stroke(Brush(kind, radius)).along(state.field, point[None])
    until_updated(bpy, terrain, viewer)


def _spots(terrain, count, spread, seed):
    places = np.random.default_rng(seed).uniform(-spread, spread, (count, 2))
    return np.column_stack([places, terrain.world._field.heights(*places.T)])


def dabs():
    bpy, terrain, viewer = built_terrain()
    times = [seconds(lambda spot=spot: _dab(bpy, terrain, viewer, spot)) for spot in _spots(terrain, 205, 70, 0)][5:]
    yield Result(
        "A dab of radius 8 to updated meshes: p95, ms",
        np.quantile(times, 0.95) * 1000,
        "<= 12",
        f"median {ms(np.median(times))}",
    )
    times = []
    for spot in _spots(terrain, 8, 70, 1):
        terrain.build(viewer)
        times.append(seconds(lambda spot=spot: _dab(bpy, terrain, viewer, spot, "raise", 1000)))
    yield Result(
        "A 1 km raise dab around the viewer to its first update: median, ms",
        np.median(times[1:]) * 1000,
        "<= 50",
        f"worst {ms(max(times[1:]))}",
    )


def history():
    bpy, terrain, viewer = built_terrain()
    state = live_terrain_of(terrain.object).state
    figures = []
    for seed, count in enumerate((1000, 9000)):
        field = state.field
        for spot in _spots(terrain, count, 1000, seed):
            field = Stroke(Brush("dig", 5)).along(field, spot[None])
        state.store(field)
        terrain.build(viewer)
        bpy.ops.ed.undo_push()
        rounds = []
        for spot in _spots(terrain, 15, 70, 9):
            dab = seconds(lambda spot=spot: _dab(bpy, terrain, viewer, spot))
            end = seconds(lambda: (state.store(state.field), bpy.ops.ed.undo_push()))
            rounds.append((dab, end, seconds(lambda: (bpy.ops.ed.undo(), bpy.context.view_layer.update()))))
            terrain.build(viewer)
        figures.append(np.median(rounds, axis=0))
    for name, few, many in zip(("A dab", "The end of a stroke", "An undo"), *figures, strict=True):
        yield Result(f"{name} after 10,000 strokes: times that after 1,000", many / few, "<= 1.5", ms(many, few))
    with tempfile.TemporaryDirectory() as folder:
        terrain.world.save(path := Path(folder, "a.karst"))
        size = path.stat().st_size
    yield Result(
        "Bytes saved for each voxel inside a brush",
        size / (10_000 * 4 / 3 * np.pi * 5**3),
        "<= 8",
        f"{size / 1e6:.0f} MB for 10,000 dabs",
    )
