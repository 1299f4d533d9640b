"""What drainage starts from: the part of a landscape that lies below it in the stack."""

import numpy as np

from ..base.arrays import Array
from ..field.edits.edits import Edits
from ..field.rock.beds import beds_of, formation_hardness, lift_at, steps_in_a_metre
from ..field.snapshot import Field
from ..settings.landforms import Landform
from ..settings.landscape import Landscape
from ..settings.resolution import Resolution
from .grids import refined
from .marching import NO_RESISTANCE, Resistance

_ANY_HEIGHT = Resolution(voxel_size=16)
_TILE = 64
_FOLD_SIDE = 257
_BLUR = 0.7  # in cells
_HARDEST = 0.7  # the share of a slope's run that the hardest rock takes away


def uplift_of(land: Landscape) -> Landscape:
    """With only the settings that change what drainage gives."""
    square = land.drainage
    half = square.size / 2

    def is_in_square(form: Landform) -> bool:
        x0, y0, x1, y1 = form.bounds()
        return max(x0 - square.center_x, square.center_x - x1, y0 - square.center_y, square.center_y - y1) <= half

    usual = Landscape.defaults()
    return land.replace(
        landforms=list(filter(is_in_square, land.landforms_of_stage(after_drainage=False))),
        sea_level=land.sea_level if land.water or land.shaping.island_radius else usual.sea_level,
        shaping={"detail": usual.shaping.detail, "detail_scale": usual.shaping.detail_scale},
        drainage={"gullies": usual.drainage.gullies},
        bedrock=land.bedrock.for_drainage,
        **{name: getattr(usual, name) for name in ("moisture", "temperature", "volume", "biomes", "rivers", "caves")},
    )


def drainage_key(land: Landscape) -> str:
    """Equal where drainage gives the same ground."""
    return uplift_of(land).ground_key


class UpliftSampler:
    def __init__(self, land: Landscape) -> None:
        self._square = land.drainage
        self._hardness = land.bedrock.hardness
        self._beds = beds_of(land.bedrock, land.seed)
        self._field = Field(uplift_of(land).replace(drainage={"enabled": False}), _ANY_HEIGHT, Edits())

    def on_grid(self, side: int, coarse: Array | None = None) -> Array:
        """`coarse` has every second sample already."""
        square = self._square
        along = np.linspace(-square.size / 2, square.size / 2, side)
        xs, ys = along + square.center_x, along + square.center_y
        if coarse is None:
            return self.at(xs, ys)
        heights = np.empty((side, side), np.float32)
        heights[::2, ::2] = coarse
        heights[::2, 1::2] = self.at(xs[1::2], ys[::2])
        heights[1::2] = self.at(xs, ys[1::2])
        return heights

    def resistance(self, side: int) -> Resistance:
        """That of the beds, on a grid."""
        if not self._hardness:
            return NO_RESISTANCE
        square = self._square
        along = np.linspace(-square.size / 2, square.size / 2, min(side, _FOLD_SIDE))
        lifts = refined(
            lift_at(self._beds, along + square.center_x, along[:, None] + square.center_y).astype(np.float32), side
        )
        hardness = formation_hardness(self._beds)
        # Slopes are as long as ever over a whole repeat of the beds.
        runs = 1 - _HARDEST * self._hardness * hardness
        # A bed that is thinner than the rise over a cell would be met by chance.
        reach = round(_BLUR * square.size / (side - 1) * steps_in_a_metre(self._beds))
        runs = np.mean([np.roll(runs, round(shift)) for shift in np.linspace(-reach, reach, 17)], axis=0)
        return Resistance((runs.mean() / runs).astype(np.float32), lifts, steps_in_a_metre(self._beds))

    def at(self, xs: Array, ys: Array) -> Array:
        """heights[y, x], in metres."""
        heights = np.empty((len(ys), len(xs)), np.float32)
        # Square tiles let each landform be skipped where it does not reach.
        for y in range(0, len(ys), _TILE):
            for x in range(0, len(xs), _TILE):
                heights[y : y + _TILE, x : x + _TILE] = self._field.heights(xs[x : x + _TILE], ys[y : y + _TILE, None])
        return heights
