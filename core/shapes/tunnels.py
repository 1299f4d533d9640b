"""Tunnels, as blocks of distances along a curve. `curves` says how a curve is given."""

import math

import numpy as np

from ..base.arrays import Array
from ..base.progress import counted
from ..base.units import METRE, ONE
from ..field.edits.shape_sampling import CELL, FAR
from ..field.edits.shape_stack import ShapeBlock
from ..field.noise import frequency, noise_3d
from ..field.rock.grids import RockGrid, rock_grid
from ..jit.decorators import inline, kernel
from ..settings.caves import FLOOR, SECTION_FORMS, roughness_of
from ..settings.landscape import Landscape
from ..settings.shapes import ShapeOptions
from .curves import RADIUS, SOLID_BLOCK, TILT, Places, along_segment, subdivided

_SWELLS = 3.0  # widths from one wide place to the next
_MOST_SWELL = 0.5
_SMOOTH = RockGrid(*[np.zeros((SOLID_BLOCK + 1,) * 2 + (depth,), np.float32) for depth in (SOLID_BLOCK + 1, 1, 1)])
Form = tuple[float, float, float, float]


def with_varying_width(segments: Array, options: ShapeOptions) -> Array:
    """Vary the radii by noise of position, so that moving one end of a curve leaves the other as it was."""
    segments = subdivided(segments, options.width / 2)
    x, y, z = np.rint(segments[..., :3].reshape(-1, 3).T * METRE).astype(np.int32, "C")
    noise = np.empty(len(x), np.int32)
    rate = frequency(max(_SWELLS * options.width, 2))
    noise_3d(x, y, z, rate, rate, 1, noise)
    segments[..., RADIUS] *= 1 + _MOST_SWELL * options.variation * np.clip(1.5 * noise / ONE, -1, 1).reshape(-1, 2)
    return segments


def rough_of(options: ShapeOptions) -> float:
    return options.roughness * roughness_of(options.width / 2)


def reach_of(options: ShapeOptions) -> float:
    """How far from its curve it is open, in radii."""
    half, rise, middle, _ = SECTION_FORMS.get(options.section, (1, 1, FLOOR, 0))
    return max(half, middle - FLOOR + rise, 1)


@inline
def _outside_box(side: float, up: float, half: float, rise: float) -> float:
    radius = min(half, rise)
    return math.hypot(max(side - half + radius, 0.0), max(abs(up) - rise + radius, 0.0)) - radius


@inline
def _outside_form(form: Form, radius: float, side: float, up: float, roof: float) -> float:
    """As a passage of a cave network: a rounded box over a slot."""
    half, rise, middle, slot = form[0] * radius, form[1] * radius, form[2] * radius, form[3] * radius
    up += FLOOR * radius
    box = _outside_box(side, up - middle - roof, half, rise)
    return min(box, _outside_box(side, up - middle / 2, slot, middle / 2 + slot))


@kernel
def _bore(
    segments: Array,
    low: tuple[int, int, int],
    cell: float,
    half: float,
    floor: bool,
    form: Form,
    rock: RockGrid,
    away: Array,
) -> None:
    """`away` comes in as the metres beyond which the tunnel has no effect, and leaves as the distance in cells.

    A form of zeros is a smooth, round one.
    """
    nearest = np.full(away.shape, np.inf, np.float32)
    floors = np.full(away.shape, -np.inf, np.float32)
    for segment in segments:
        dx = segment[1, 0] - segment[0, 0]
        dy = segment[1, 1] - segment[0, 1]
        dz = segment[1, 2] - segment[0, 2]
        length = max(math.sqrt(dx * dx + dy * dy + dz * dz), 1e-9)
        flat = max(math.sqrt(dx * dx + dy * dy), 1e-9)
        cos0, cos1 = math.cos(segment[0, TILT]), math.cos(segment[1, TILT])
        sin0, sin1 = math.sin(segment[0, TILT]), math.sin(segment[1, TILT])
        for i in range(away.shape[0]):
            for j in range(away.shape[1]):
                px, py = (low[0] + i) * cell - segment[0, 0], (low[1] + j) * cell - segment[0, 1]
                left, ahead = (py * dx - px * dy) / flat, (px * dx + py * dy) / flat
                for k in range(away.shape[2]):
                    pz = (low[2] + k) * cell - segment[0, 2]
                    t = min(max((px * dx + py * dy + pz * dz) / (length * length), 0.0), 1.0)
                    radius = half * along_segment(segment, RADIUS, t)
                    share = min(
                        along_segment(segment, RADIUS, t), 1.0
                    )  # of the relief, which must not plug a narrow part
                    square = (px - t * dx) ** 2 + (py - t * dy) ** 2
                    if form[0]:
                        side = math.sqrt(square) - share * rock.recesses[i, j, k]
                        wall = _outside_form(form, radius, side, pz - t * dz, share * rock.roofs[i, j, 0])
                    else:
                        wall = math.sqrt(square + (pz - t * dz) ** 2) - radius
                    # Only the nearest segment's floor counts, or each joint of a slope would be a step.
                    if wall < nearest[i, j, k]:
                        above = (pz * flat - ahead * dz) / length - share * rock.floors[i, j, 0]
                        below = left * (sin0 + t * (sin1 - sin0)) - above * (cos0 + t * (cos1 - cos0))
                        nearest[i, j, k], floors[i, j, k] = wall, below - FLOOR * radius if floor else -np.inf
    for i in range(away.shape[0]):
        for j in range(away.shape[1]):
            for k in range(away.shape[2]):
                away[i, j, k] = (
                    max(nearest[i, j, k], floors[i, j, k]) / cell if nearest[i, j, k] < away[i, j, k] else np.inf
                )


def tunnel_blocks(
    land: Landscape, segments: Array, places: Places, options: ShapeOptions, cell: float, rim: int
) -> list[ShapeBlock]:
    rough = rough_of(options)
    form = SECTION_FORMS.get(options.section, (1.0, 1.0, FLOOR, 0.0) if rough else (0.0, 0.0, 0.0, 0.0))
    blocks = []
    for (x, y, z), near in counted(sorted(places.items())):
        low = x * SOLID_BLOCK, y * SOLID_BLOCK, z * SOLID_BLOCK
        axes = tuple((start + np.arange(SOLID_BLOCK + 1)) * cell for start in low)
        rock = RockGrid(*map(np.ascontiguousarray, rock_grid(land, axes, rough))) if rough else _SMOOTH
        away = np.full((SOLID_BLOCK + 1,) * 3, rim * cell, np.float32)
        _bore(segments[near], low, cell, options.width / 2, options.flat_floor, form, rock, away)
        if np.isfinite(away).any():
            blocks.append(ShapeBlock(low, np.rint(np.clip(away * CELL, -FAR, FAR)).astype(np.int16)))
    return blocks
