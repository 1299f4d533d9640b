"""The order of the field: which operations a landscape and its edits turn into."""

import functools

from ..jit.decorators import Routine
from ..settings.landscape import Landscape
from .edits.edits import Edits
from .edits.shape_stack import ShapeStage
from .edits.surface_tiles import tile_operations
from .edits.voxel_bricks import brick_operations
from .height.detail import detail_operations
from .height.fractal import fractal_bounds, fractal_operations
from .height.heightmap import heightmap_operations
from .material.biomes import biome_operation
from .material.paint import soak_paint
from .program import Program, Segment, joined, routines_of
from .scale import Scale
from .volume.arches import arch_operations
from .volume.caves import cave_operations
from .volume.distance import distance_to_height, offset_operations
from .volume.overhangs import overhang_operations


class Assembler:
    """Makes the programs of one landscape, whose own operations are packed only once."""

    def __init__(self, land: Landscape, scale: Scale) -> None:
        self._land = land
        self._scale = scale

    def program(self, edits: Edits) -> Program:
        shapes = edits.shapes
        surface = [
            shapes.operations(ShapeStage.UNDER),
            *tile_operations(edits.tiles),
            shapes.operations(ShapeStage.OVER),
        ]
        if not edits.is_empty:
            surface.append(soak_paint.operation())
        bricks = brick_operations(edits.bricks, edits.brick_sizes, self._scale.voxel_size)
        volume = shapes.operations(ShapeStage.VOLUME), *bricks
        return Program(self._scale, [self._under_edits, *surface, *volume, self._over_edits])

    @functools.cached_property
    def routines(self) -> list[Routine]:
        """Those of the landscape's own operations."""
        return list(routines_of(joined([self._under_edits, self._over_edits]).operations).values())

    @functools.cached_property
    def _under_edits(self) -> Segment:
        land = self._land
        return joined(
            [
                *fractal_operations(land),
                *heightmap_operations(land),
                *detail_operations(land),
                distance_to_height.operation(),
                *overhang_operations(land),
                *arch_operations(land),
                *cave_operations(land, self._scale.voxel_size),
            ]
        )

    @functools.cached_property
    def _over_edits(self) -> Segment:
        return joined([*offset_operations(self._scale), biome_operation(self._land)])


def landscape_span(land: Landscape) -> tuple[float, float]:
    """Heights in metres that the unedited surface never leaves."""
    low, high = fractal_bounds(land)
    if land.elevation is not None:
        fit = land.placement
        overshoot = abs(fit.high - fit.low) * 0.3  # of cubic interpolation
        low = min(low, fit.edge_level, fit.low - overshoot, fit.high - overshoot)
        high = max(high, fit.edge_level, fit.low + overshoot, fit.high + overshoot)
    volume = land.volume
    slack = 10 * land.shaping.detail + 3 * volume.overhang
    below = volume.cave_depth if volume.cave_radius else 0
    return low - slack - below, high + slack + (2 * volume.arch_size if volume.arches else 0)
