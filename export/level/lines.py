"""Roads, rivers, cave passages and the shores of lakes, as lists of points for a manifest."""

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base.arrays import Array
from ...core.base.errors import KarstError, log
from ...core.caves.network import passages_of
from ...core.settings.shapes import ShapeOptions
from ...core.shapes.curves import RADIUS
from ...core.water.features import lake_of, rivers_of
from ...core.water.standing import lakes_meeting
from ...scene.properties import generate
from ...scene.properties.shapes import members_of
from ...scene.runtime import registry
from ...scene.sources.shape_sampling import evaluated_sources, name_of, source_geometry
from ..axes import engine_points
from ..engines import ENGINES
from ..jobs import Source
from ..output.claims import Area

Line = tuple[str, Array]  # its name, and rows of x, y, z and the width
_DIGITS = 3


def _stretches(line: Array, area: Area) -> list[Array]:
    """The stretches of a line whose segments reach the area. Each runs on to the first point beyond it."""
    low, high = np.reshape(area, (2, 2))
    ends = np.stack([line[:-1, :2], line[1:, :2]])
    reaches = ((ends.max(axis=0) >= low) & (ends.min(axis=0) <= high)).all(axis=1)
    turns = np.flatnonzero(np.diff(reaches, prepend=False, append=False))
    return [line[first : last + 1] for first, last in turns.reshape(-1, 2)]


def _curve_lines(source: Source, item: Any) -> list[Array]:
    """For a shape that stores no line of its own."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    options = generate.read_settings(ShapeOptions, item)
    if not (objects := evaluated_sources(members_of(item), depsgraph)):
        return []
    try:
        segments = source_geometry(source.terrain, name_of(item), objects, options, depsgraph).points
    except KarstError as error:
        log.warning("Karst: a line is left out of the manifest. %s", error)
        return []
    rows = segments[..., : RADIUS + 1] * (1, 1, 1, options.width) + (0, 0, options.offset, 0)
    breaks = np.flatnonzero(np.abs(rows[1:, 0, :3] - rows[:-1, 1, :3]).max(axis=1) > 1e-4) + 1
    return [np.concatenate([part[:, 0], part[-1:, 1]]) for part in np.split(rows, breaks) if len(part)]


def _drawn(source: Source, mode: str) -> Iterator[Line]:
    shapes = registry.live_terrain_of(source.terrain).state.shapes
    for item in source.terrain.karst.shapes:
        shape = shapes.shape_of(item)
        if shape not in source.field.edits.shapes.list or shape.rivers:
            continue
        if shape.roads:
            yield from ((name_of(item), line * (1, 1, 1, 2)) for line in shape.roads if mode == "road")
        elif item.mode == mode:
            yield from ((name_of(item), line) for line in _curve_lines(source, item))


def _points(points: Array, engine: str) -> dict[str, Any]:
    return {
        "points": points.round(_DIGITS).tolist(),
        "engine_points": engine_points(ENGINES[engine], points).round(_DIGITS).tolist(),
    }


def lines_of(source: Source, area: Area, engine: str) -> dict[str, Any]:
    field = source.field
    rivers = [("River", np.column_stack(river)) for river in rivers_of(field)]
    passages = [("Passage", np.column_stack([each.points, 2 * each.radius])) for each in passages_of(field.caves)]
    kinds = {
        "roads": list(_drawn(source, "road")),
        "rivers": [*rivers, *_drawn(source, "river")],
        "caves": [*passages, *_drawn(source, "tunnel")],
    }
    return {
        kind: [
            {"name": name, **_points(stretch[:, :3], engine), "widths": stretch[:, 3].round(_DIGITS).tolist()}
            for name, line in lines
            for stretch in _stretches(line, area)
        ]
        for kind, lines in kinds.items()
    }


def lakes_in(source: Source, area: Area, engine: str) -> list[dict[str, Any]]:
    lakes = (lake_of(source.field, each) for each in lakes_meeting(source.field, np.reshape(area, (2, 2))))
    return [
        {"level": level, **_points(np.column_stack([outline, np.full(len(outline), level)]), engine)}
        for level, outline in lakes
    ]
