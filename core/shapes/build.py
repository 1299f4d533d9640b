"""Making a shape: checking its source, choosing its resolution, and sampling it."""

import math
from collections.abc import Callable

import numpy as np

from ..base.arrays import Array
from ..base.errors import KarstError
from ..base.units import METRE
from ..field.edits.shape_stack import Shape, ShapeBlock, ShapeParams, ShapeStage
from ..field.snapshot import Field
from ..settings.shapes import CURVE_MODES, VOLUME_MODES, ShapeOptions
from .curves import FLAT_BLOCK, RADIUS, SOLID_BLOCK, blocks_near, ribbon_blocks, subdivided
from .fitting import draped_tunnel, fitted_strip
from .geometry import Geometry, clustered, part_boxes, split
from .mesh_to_heights import project_mesh, projection_rim
from .mesh_to_sdf import solid_of, solid_rim
from .tunnels import reach_of, rough_of, tunnel_blocks, with_varying_width

MAX_TRIANGLES = 20_000_000
MAX_SAMPLES = 1 << 25
_USUAL_SAMPLES = 5_000_000  # an automatic resolution coarsens to stay under this
_MOST_COARSENING = 4  # doublings
_SHIFTS = 4, 20
_USUAL_BANK = 30.0  # metres, of a shape that follows the ground


def check_triangles(count: int) -> None:
    if count > MAX_TRIANGLES:
        raise KarstError(f"it is too large, with {count:,} triangles; the limit is {MAX_TRIANGLES:,}.")


def natural_shift(resolution: float) -> int:
    return min(max(round(math.log2(resolution * METRE)), _SHIFTS[0]), _SHIFTS[1])


def _chosen_shift(field: Field, options: ShapeOptions, size: Array, samples: Callable[[float], float]) -> int:
    shift = natural_shift(options.resolution or field.voxel_size)
    for _ in range(0 if options.resolution else _MOST_COARSENING):
        if samples((1 << shift) / METRE) > _USUAL_SAMPLES:
            shift = min(shift + 1, _SHIFTS[1])
    if samples(cell := (1 << shift) / METRE) > MAX_SAMPLES:
        raise KarstError(
            f"it is too large: {' by '.join(f'{each:,.0f}' for each in size)} m needs {samples(cell) / 1e6:,.0f} "
            f"million samples {cell:g} m apart, and the limit is {MAX_SAMPLES / 1e6:.0f}; use a coarser resolution."
        )
    return shift


def _mesh_blocks(field: Field, mesh: Geometry, options: ShapeOptions, size: Array) -> tuple[int, list[ShapeBlock]]:
    solid = options.mode in VOLUME_MODES
    boxes = (part_boxes(mesh) + (0, 0, options.offset))[..., : 2 + solid]
    largest = (boxes[:, 1] - boxes[:, 0]).max()

    def rim(cell: float) -> int:
        return solid_rim(options.blend, largest, cell) if solid else projection_rim(options, cell)

    def samples(cell: float) -> float:
        spans = np.diff(clustered(boxes, 2 * rim(cell) * cell)[1], axis=1)
        return float(np.prod(spans / cell + 2 * rim(cell) + 3, axis=2).sum())

    shift = _chosen_shift(field, options, size[: 2 + solid], samples)
    cell = (1 << shift) / METRE
    blocks = []
    labels, clusters = clustered(boxes, 2 * rim(cell) * cell)
    for part, (low, high) in zip(split(mesh, labels), clusters, strict=True):
        first = np.floor(low / cell).astype(np.int64) - rim(cell)
        shape = np.ceil(high / cell).astype(np.int64) + rim(cell) + 1 - first
        if solid:
            assert part.triangles is not None
            blocks.append(solid_of(part.points + (0, 0, options.offset), part.triangles, cell, rim(cell), first, shape))
        elif block := project_mesh(part, options, cell, first, shape):
            blocks.append(block)
    if not blocks:
        raise KarstError(f"seen from above it has no area, or too little for samples {cell:g} m apart.")
    return shift, blocks


def _curve_layout(segments: Array, options: ShapeOptions) -> tuple[int, int, Array]:
    """The axes of a curve's blocks, the cells along them, and the lengths of its segments."""
    axes, side = (3, SOLID_BLOCK) if options.mode in VOLUME_MODES else (2, FLAT_BLOCK)
    return axes, side, np.linalg.norm(segments[:, 1, :axes] - segments[:, 0, :axes], axis=1)


def _curve_rim(options: ShapeOptions, widest: float, cell: float) -> int:
    if options.mode in VOLUME_MODES:
        return solid_rim(options.blend, widest, cell)
    return math.ceil(_USUAL_BANK / cell) if options.follows_ground else projection_rim(options, cell)


def _curve_shift(field: Field, segments: Array, options: ShapeOptions, size: Array) -> int:
    solid = options.mode in VOLUME_MODES
    axes, side, lengths = _curve_layout(segments, options)
    widest = options.width * segments[..., RADIUS].max() * (reach_of(options) if solid else 1)
    if lengths.sum() < 1e-6 or widest <= 0:
        raise KarstError(
            "its curve has no length, or no radius." if solid else "its curve has no length or no radius over the map."
        )

    def samples(cell: float) -> float:
        across = widest / cell + 2 * _curve_rim(options, widest, cell) + side
        return (lengths.sum() / cell + across) * across ** (axes - 1)

    # The blocks along a curve are mostly air, so it gets more samples than a mesh before it coarsens.
    return _chosen_shift(field, options, size, lambda cell: samples(cell) / 2)


def _curve_blocks(field: Field, segments: Array, options: ShapeOptions, size: Array) -> tuple[int, list[ShapeBlock]]:
    shift = _curve_shift(field, segments, options, size)
    cell = (1 << shift) / METRE
    if options.follows_ground:
        segments = draped_tunnel(field, segments, options)
    segments = segments + (0, 0, options.offset, 0, 0)
    is_tunnel = options.mode in VOLUME_MODES
    if is_tunnel and options.variation:
        segments = with_varying_width(segments, options)
    axes, side, lengths = _curve_layout(segments, options)
    widest = options.width * segments[..., RADIUS].max()
    rim = _curve_rim(options, widest, cell)
    segments = subdivided(segments[lengths > 1e-9], max(side * cell / 3, widest / 2))
    radii = options.width / 2 * segments[..., RADIUS].max(axis=1)
    reach = radii * reach_of(options) + rough_of(options) if is_tunnel else radii
    places = blocks_near(segments, reach + rim * cell, side * cell, axes)
    if is_tunnel:
        return shift, tunnel_blocks(field.landscape, segments, places, options, cell, rim)
    return shift, ribbon_blocks(segments, places, options, cell)


def _checked_size(field: Field, geometry: Geometry, options: ShapeOptions) -> Array:
    points, triangles, _ = geometry
    if not len(points if triangles is None else triangles):
        raise KarstError(f"it is empty: it has no {'curve' if options.mode in CURVE_MODES else 'faces'}.")
    if not np.isfinite(points).all():
        raise KarstError("its coordinates hold NaN or infinity.")
    places = points.reshape(-1, points.shape[-1])
    low, high = (
        np.array([end(places[:, axis]) for axis in range(3)]) + (0, 0, options.offset) for end in (np.min, np.max)
    )
    if max(np.abs([low, high])[:, :2].max() + options.margin - field.max_xy, max(-low[2], high[2]) - field.max_z) > 0:
        raise KarstError(
            f"it is too large or too far out: the world ends {field.max_xy / 1000:,.6g} km from its origin, "
            f"and {field.max_z:,.0f} m above and below it."
        )
    return high - low


def _sampled(field: Field, geometry: Geometry, options: ShapeOptions, size: Array) -> tuple[int, list[ShapeBlock]]:
    if geometry.triangles is None:
        return _curve_blocks(field, geometry.points, options, size)
    check_triangles(len(geometry.triangles))
    return _mesh_blocks(field, geometry, options, size)


def refusal(name: str, error: KarstError) -> KarstError:
    return KarstError(f"{name} cannot shape the ground: {error}")


def make_shape(field: Field, name: str, geometry: Geometry, options: ShapeOptions) -> Shape:
    """Sample a source into a shape. One that follows the ground needs a field with only the shapes before it."""
    try:
        options.check()
        size = _checked_size(field, geometry, options)
        if options.follows_ground and options.mode not in VOLUME_MODES:
            shift = _curve_shift(field, geometry.points, options, size)
            return fitted_strip(field, name, geometry.points, options, shift, (1 << shift) / METRE)
        shift, blocks = _sampled(field, geometry, options, size)
    except KarstError as error:
        raise refusal(name, error) from None
    if options.mode in VOLUME_MODES:
        operation = "add" if options.mode == "add" else "subtract"
        form = ShapeParams(operation, ShapeStage.VOLUME, shift, round(options.blend * METRE), options.layer)
    else:
        operation = "lower" if options.mode == "river" else options.effect
        form = ShapeParams(
            operation, ShapeStage.OVER if options.over_edits else ShapeStage.UNDER, shift, 0, options.layer
        )
    return Shape(name, form, tuple(blocks))
