"""Brushes that act on the volume: dig, build, smooth, flatten, roughen and restore."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Array
from ..base.units import ONE, VOXEL
from ..field.edits.edits import Edits
from ..field.edits.voxel_bricks import BIAS, BRICK_VOXEL, CUT, FILL, SHIFT
from ..field.rock.grids import RockGrid, rock_grid
from ..field.snapshot import Field
from ..settings.caves import FLOOR, roughness_of
from ..sparse.block_map import Patch
from .dab import Dab, falloff, tip_distance
from .edit_region import EditRegion, stored_regions, top_region, with_top_sheet, written
from .height_brushes import restore_heights
from .paint import paint_patches
from .roughen import carving, noise_on

_F = np.float32
_SWELL_LENGTH, _MOST_SWELL = 3.6, 0.36  # in radii
_LIMIT = 2 * BIAS - 1


def _margin(radius: float) -> float:
    """Voxels around a tip whose distance is stored: enough for normals on the LODs that show it."""
    return min(max(radius / 2, 4), 16)


def _radius_of(dab: Dab) -> float:
    """Strength is the share of the tip's volume."""
    return dab.brush.radius * dab.strength ** (1 / 3)


def _voxels(field: Field, region: EditRegion, rim: int = 0) -> Array:
    """The field in a region, in voxels."""
    (x, y, z), (nx, ny, nz) = region.low, region.shape
    box = field.sample_grid((x - rim, y - rim, z - rim), (nx + 2 * rim, ny + 2 * rim, nz + 2 * rim))
    return box.astype(_F) * _F(1 / VOXEL)


def bound_patches(region: EditRegion, digging: bool, inside: Array, near: Array) -> list[Patch]:
    """Dig out or build what is `inside` by so many voxels, storing that only where it is `near`."""
    bound = np.clip(inside * BRICK_VOXEL + (BIAS + 0.5), 1, _LIMIT).astype(np.int16) * near
    kind = CUT if digging else FILL
    patches = [region.patch(kind, np.maximum(region.read(kind), bound))]
    if digging and FILL in region.kinds():
        # FILL applies last, so it has to make way.
        fill = region.read(FILL)
        patches.append(region.patch(FILL, np.where(bound > 0, np.minimum(fill, _LIMIT - bound + 1), fill)))
    return patches


def _above_path(dab: Dab, x: Array, y: Array, z: Array) -> Array:
    """Given offsets from the dab's start. It carries on uphill past the path's end, or each dab would leave a step."""
    dx, dy, dz = (dab.centre - dab.start).astype(_F)
    if (run := dx * dx + dy * dy) < max(dz * dz, 1e-12):
        return z - min(dz, 0)
    return z - np.maximum((x * dx + y * dy) * (dz / run), min(dz, 0))


def _swells(region: EditRegion, radius: float, seed: int) -> Array:
    """For each column, how much wider or taller a natural passage would be there."""
    x, y, _ = region.low
    columns = region.moved((x, y, 0), (*region.shape[:2], 1))
    noise = noise_on(columns, max(_SWELL_LENGTH * radius, 2), seed) * _F(1.5 / ONE)
    return np.clip(noise, -1, 1) * _F(_MOST_SWELL * radius)


def _in_rock(dab: Dab, region: EditRegion, rock: RockGrid, x: Array, y: Array, z: Array) -> tuple[Array, Array, Array]:
    """Offsets from the path, moved as the walls and roofs of a cave network are. That cuts no rock loose."""
    brush, radius = dab.brush, _radius_of(dab)
    back, roofs = rock.recesses if brush.kind == "dig" else -rock.recesses, rock.roofs
    if brush.kind == "dig" and brush.tip == "sphere":
        back, roofs = back + _swells(region, radius, 2), roofs + _swells(region, radius, 3)
    z = np.where(z > 0, z / np.maximum(1 + roofs / _F(radius), _F(0.6)), z)
    if brush.tip == "box":
        return np.maximum(np.abs(x) - back, 0), np.maximum(np.abs(y) - back, 0), z
    return np.maximum(np.hypot(x, y) - back, 0), np.zeros(1, _F), z


def sweep(field: Field, dab: Dab) -> Edits:
    """Dig or build the tip's whole path from the dab's start."""
    size = field.voxel_size
    brush = dab.brush
    edits = with_top_sheet(field.edits, field.voxel_size)
    digging = brush.kind == "dig"
    offset = field.resolution.surface_offset
    radius = _radius_of(dab)
    margin = _margin(radius / size) + abs(offset)
    rough = field.landscape.caves.roughness * roughness_of(radius) * brush.rock
    reach = radius + (rough + _MOST_SWELL * radius if rough else 0) + margin * size
    region = top_region(edits, np.minimum(dab.start, dab.centre) - reach, np.maximum(dab.start, dab.centre) + reach)
    x, y, z = region.axes(dab.start, _F)
    rock = rock_grid(field.landscape, region.axes(), rough) if rough else None
    above = _above_path(dab, x, y, z) if digging and brush.flat_floor else None
    if (length := float(np.sum((dab.centre - dab.start) ** 2))) > 1e-12:
        dx, dy, dz = (dab.centre - dab.start).astype(_F)
        along = np.clip((x * dx + y * dy + z * dz) * _F(1 / length), 0, 1)
        x, y, z = x - along * dx, y - along * dy, z - along * dz
    away = tip_distance(brush.tip, *(_in_rock(dab, region, rock, x, y, z) if rock else (x, y, z)), radius)
    if above is not None:
        banks = rock.floors + (x * x + y * y) * _F(0.125 / radius) if rock else 0
        away = np.maximum(away, banks - above - _F(FLOOR * radius))
    away = away * _F(1 / size)
    patches = bound_patches(region, digging, (offset if digging else -offset) - away, away < margin)
    if not digging and brush.material >= 0:
        before = _voxels(field, region)
        added = np.clip(before - away + 0.5, 0, 1) * np.clip(before + 1, 0, 1) * (away < margin / 2)
        patches += paint_patches(region, {brush.material: added})
    return written(edits, bricks=patches)


def _shifted(region: EditRegion, change: Array) -> Iterator[Patch]:
    """Add `change` voxels to the field, by moving the ground and both its bounds."""
    steps = np.rint(change * BRICK_VOXEL)
    yield region.patch(SHIFT, region.read(SHIFT) + steps)
    for kind, sign in (CUT, 1), (FILL, -1):
        if (bound := region.read(kind)).any():
            yield region.patch(kind, np.clip(bound + sign * steps, 1, _LIMIT) * (bound > 0))


def _smoothing(field: Field, region: EditRegion, radius: float) -> Array:
    far = max(2, round(radius / 6))
    values = _voxels(field, region, far)
    inner = [slice(far, far + count) for count in region.shape]
    centre = values[tuple(inner)]
    change = np.zeros(region.shape, _F)
    for axis in range(3):
        for step in -far, -1, 1, far:
            moved = inner.copy()
            moved[axis] = slice(far + step, far + step + region.shape[axis])
            # The field leaps at the rim of an edit. Limiting differences ignores that, and spares planes.
            change += np.clip(values[tuple(moved)] - centre, -2 * abs(step), 2 * abs(step))
    return change / 12 * np.clip(2 - np.abs(centre) / (2 + far / 2), 0, 1)


def _lumps(region: EditRegion, radius: float) -> Array:
    """What Roughen adds with each dab, where it has no size."""
    total = np.zeros(region.shape, _F)
    for wavelength in max(radius / 2, 3 * region.step, 1), max(radius / 5, 2.2 * region.step, 1):
        total += noise_on(region, wavelength) * _F(wavelength / region.step / 8 / ONE)
    return total


def reshape(field: Field, dab: Dab) -> Edits:
    """Smooth, flatten or roughen."""
    brush = dab.brush
    edits = with_top_sheet(field.edits, field.voxel_size)
    region = top_region(edits, dab.centre - brush.radius, dab.centre + brush.radius)
    radius = brush.radius / field.voxel_size
    if brush.kind == "smooth":
        change = _smoothing(field, region, radius)
    elif brush.kind == "roughen" and brush.relief == "lumps" and not brush.size:
        change = _lumps(region, brush.radius)
    elif brush.kind == "roughen":
        change = carving(field, region, brush, _voxels(field, region))
    else:
        x, y, z = region.axes(dab.anchor)
        normal = brush.normal * dab.flip
        plane = (x * normal[0] + y * normal[1] + z * normal[2]) / field.voxel_size
        change = np.clip(plane - _voxels(field, region), -2 * radius, 2 * radius)
    weights = falloff(brush, *region.axes(dab.centre, _F), core=0.5) * dab.strength
    return written(edits, bricks=_shifted(region, change * weights))


def restore(field: Field, dab: Dab) -> Edits:
    """Take volume edits out of the tip, and surface edits from under it."""
    brush = dab.brush
    edits = field.edits
    patches = []
    radius = _radius_of(dab)
    reach = brush.radius + 16 * max(edits.brick_sizes, default=0)
    for region in stored_regions(
        edits.bricks, edits.brick_sizes, (SHIFT, CUT, FILL), dab.centre - reach, dab.centre + reach
    ):
        offsets = region.axes(dab.centre, _F)
        away = tip_distance(brush.tip, *offsets, radius) / region.step
        most = np.clip(away * BRICK_VOXEL + BIAS, 1, _LIMIT) * (away > -2)
        patches += [region.patch(kind, np.minimum(region.read(kind), most)) for kind in (CUT, FILL)]
        keep = 1 - falloff(brush, *offsets, core=0.7) * dab.strength
        patches.append(region.patch(SHIFT, np.trunc(region.read(SHIFT) * keep)))
    return written(edits, restore_heights(field, dab), patches)
