"""The field: an immutable snapshot that gives the signed distance at any lattice point."""

from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property
from ..base.errors import KarstError
from ..base.units import HEIGHT_METRE, MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS, MAX_METRES, MAX_VOXELS, METRE, VOXEL
from ..jit.decorators import Routine
from ..settings.landscape import Landscape
from ..settings.resolution import Resolution
from ..settings.scatter import ScatterRule
from .assembly import Assembler
from .caves.network import NO_CAVES, CaveNetwork
from .edits.edits import Edits
from .edits.shape_stack import ShapeStage
from .edits.surface_tiles import tile_hashes
from .edits.voxel_bricks import brick_ratio
from .evaluate import HeightSamples, evaluate_heights, evaluate_volume
from .height.drained import DrainedGround
from .height.stage import HEIGHT, POS_X, POS_Y, ROWS, Grid, X, Y, place_grid
from .height_bounds import landscape_span
from .material.shown_mask import ShownMask
from .program import Program
from .scale import scale_of, to_position
from .volume.section import SectionCut
from .water.waters import NO_WATERS, Waters

_POINT_BATCH = 4096
_CORNERS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])


class EditHashes(NamedTuple):
    """What edits show in a box: hashes by sheet and kind, or None, and the numbers of shapes' blocks."""

    tiles: Array | None = None
    bricks: Array | None = None
    shapes: tuple[int, ...] = ()


NO_EDITS = EditHashes()


class Field:
    """Its `drained` ground may be coarse, or that of an earlier landscape, while drainage is being solved."""

    def __init__(
        self,
        landscape: Landscape,
        resolution: Resolution,
        edits: Edits,
        drained: DrainedGround | None = None,
        waters: Waters = NO_WATERS,
        scatter_rules: tuple[ScatterRule, ...] = (),
        caves: CaveNetwork = NO_CAVES,
        shown_mask: ShownMask | None = None,
    ) -> None:
        self.landscape = landscape
        self.drained = drained if landscape.drainage.acts else None
        self.resolution = resolution
        self.edits = edits
        self.waters = waters
        self.scatter_rules = scatter_rules
        self.caves = caves if landscape.caves.enabled else NO_CAVES
        self.shown_mask = shown_mask
        self.cut: SectionCut | None = None
        self.voxel_size = resolution.voxel_size
        self.max_xy = min(MAX_METRES, MAX_VOXELS * self.voxel_size)
        self.max_z = min(MAX_HEIGHT_METRES, MAX_HEIGHT_VOXELS * self.voxel_size)
        self.scale = scale_of(resolution)
        self._assembler = Assembler(landscape, self.scale, self.drained, shown_mask)
        self._landscape_span = landscape_span(landscape, self.drained)
        if (tallest := max(map(abs, self._landscape_span))) > self.max_z:
            raise KarstError(
                f"The landscape may reach {tallest:,.0f} m from z = 0, but {self.voxel_size:g} m voxels "
                f"reach {self.max_z:,.0f} m; use larger voxels or less relief."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Field, (self.landscape, self.resolution, self.edits, self.drained, *self._waters_rules_and_caves)

    @property
    def _waters_rules_and_caves(self) -> tuple[Waters, tuple[ScatterRule, ...], CaveNetwork]:
        return self.waters, self.scatter_rules, self.caves

    def with_edits(self, edits: Edits) -> "Field":
        return self._with(edits=edits)

    def with_waters(self, waters: Waters) -> "Field":
        return self if waters is self.waters else self._with(waters=waters)

    def with_caves(self, caves: CaveNetwork) -> "Field":
        return self if caves is self.caves or not self.landscape.caves.enabled else self._with(caves=caves)

    def with_cut(self, cut: SectionCut | None) -> "Field":
        """For showing only: a cut is never stored, and a field on other ground has none."""
        return self if cut == self.cut else self._with(cut=cut)

    def with_scatter_rules(self, rules: tuple[ScatterRule, ...]) -> "Field":
        """Each must have a number of its own."""
        return self if rules is self.scatter_rules else self._with(scatter_rules=rules)

    def _with(self, **changes: Any) -> "Field":
        field = object.__new__(Field)
        field.__dict__.update(self.__dict__, **changes)
        for cached in "z_bounds", "program":
            field.__dict__.pop(cached, None)
        return field

    def with_landscape(self, landscape: Landscape, resolution: Resolution) -> "Field":
        if (landscape, resolution) == (self.landscape, self.resolution):
            return self
        field = Field(landscape, resolution, self.edits, self.drained, *self._waters_rules_and_caves)
        farthest = np.abs(self.edits.brick_span).max() if self.edits.bricks else 0
        if farthest > 2 * field.max_z:
            raise KarstError(f"Edits lie {farthest:,.0f} m from z = 0, out of reach of {field.voxel_size:g} m voxels.")
        return field

    def with_drained(self, drained: DrainedGround | None) -> "Field":
        if drained is self.drained or not self.landscape.drainage.acts:
            return self
        return Field(self.landscape, self.resolution, self.edits, drained, *self._waters_rules_and_caves)

    def showing(self, mask: ShownMask) -> "Field":
        """The same ground, with a mask in place of its layers."""
        return Field(self.landscape, self.resolution, self.edits, self.drained, *self._waters_rules_and_caves, mask)

    @property
    def is_preview(self) -> bool:
        """Whether its drained ground is a coarse one, which a finer will soon replace."""
        return self.drained is not None and not self.drained.key

    def same_landscape(self, other: "Field") -> bool:
        """Whether the two differ in their edits, water, caves, cut and scatter rules at most."""
        return self._assembler is other._assembler

    @cached_property
    def program(self) -> Program:
        """Asking for it compiles the operations that it has, if they are new to this machine."""
        return self._assembler.program(self.edits, self.waters, self.caves, self.cut)

    def program_surveying(self, inputs: frozenset[str]) -> Program:
        """One that also works out these inputs of masks, whether or not a biome rule uses them."""
        return self._assembler.program(self.edits, self.waters, self.caves, self.cut, inputs)

    @property
    def landscape_routines(self) -> list[Routine]:
        """Those that its program would have without edits. Asking compiles nothing."""
        return self._assembler.routines

    @cached_property
    def z_bounds(self) -> tuple[float, float]:
        """Heights in metres that the surface never leaves."""
        low, high = self.edits.height_span(*self._landscape_span)
        if rivers := self.waters.rivers:
            low, high = min(low, rivers.span[0]), max(high, rivers.span[1])
        bottom, top = self.edits.brick_span
        bottom = min(bottom, self.caves.span_over()[0], self.cut.box[0, 2] if self.cut else bottom)
        slack = 4 * self.voxel_size
        return max(min(low, bottom), -self.max_z) - slack, min(max(high, top), self.max_z) + slack

    def check_reach(self, name: str, points: Array, margin: float = 0.0) -> None:
        farthest = np.abs(points[..., :2]).max(initial=0) + margin
        if farthest > self.max_xy:
            raise KarstError(
                f"{name} reaches {farthest / 1000:,.6g} km from the origin, but with {self.voxel_size:g} m "
                f"voxels the world ends at {self.max_xy / 1000:,.6g} km."
            )

    def brick_hashes(self, low: tuple[int, int, int], high: tuple[int, int, int]) -> Array | None:
        """The hashes of the volume edits that show in a lattice box, if there are any."""
        if not self.edits.bricks:
            return None
        ratios = (brick_ratio(self.voxel_size, size) for size in self.edits.brick_sizes)
        boxes = [[(a * ratio) >> 24 for a in low] + [-((-b * ratio) >> 24) for b in high] for ratio in ratios]
        hashes = self.edits.bricks.hashes(np.array(boxes, np.int64))
        return hashes if hashes.any() else None

    def hashes(self, low: tuple[int, int, int], high: tuple[int, int, int]) -> EditHashes:
        """The hashes of the edits that act in a lattice box."""
        if self.edits.is_empty:
            return NO_EDITS
        x0, y0, z0, x1, y1, z1 = (to_position(each, self.scale) for each in (*low, *high))
        tiles = tile_hashes(self.edits.tiles, x0, y0, x1, y1)
        shapes = self.edits.shapes.near(x0, y0, x1, y1, z0, z1)
        return EditHashes(tiles if tiles.any() else None, self.brick_hashes(low, high), shapes)

    def content_hash(self, hashes: EditHashes) -> tuple[int, ...]:
        """Equal where the edits are, in every process and every release."""
        sums = (0 if each is None else int(each.sum()) for each in (hashes.tiles, hashes.bricks))
        return *sums, *self.edits.shapes.hashes(hashes.shapes)

    def under_shapes(self) -> "Field":
        """The field that surface brushes act on: without the beds and shapes that lie over their work."""
        shapes = self.edits.shapes
        field = self.with_waters(NO_WATERS)
        return field.with_edits(self.edits.with_shapes(shapes.only(ShapeStage.UNDER))) if shapes else field

    def grid_columns(self, x: int, y: int, stride: int, shape: tuple[int, int]) -> HeightSamples:
        table = np.empty((ROWS, shape[0] * shape[1]), np.int32)
        place_grid(self.program.code, Grid(*map(int, (x, y, stride, *shape))), table)
        return evaluate_heights(self.program, table)

    def columns_at(self, xs: Array, ys: Array) -> HeightSamples:
        """The columns at lattice coordinates."""
        table = np.zeros((ROWS, len(xs)), np.int32)
        table[X], table[Y] = xs, ys
        table[POS_X : POS_Y + 1] = to_position(table[X : Y + 1].astype(np.int64), self.scale)
        return evaluate_heights(self.program, table)

    def columns_between(self, metres: Array) -> HeightSamples:
        """The columns at (2, n) coordinates in metres. Volume edits are those of the nearest lattice column."""
        table = np.zeros((ROWS, metres.shape[1]), np.int32)
        table[X : Y + 1], table[POS_X : POS_Y + 1] = np.rint(metres / self.voxel_size), np.rint(metres * METRE)
        return evaluate_heights(self.program, table)

    def heights(self, xs: Array, ys: Array) -> Array:
        """The height stage in metres, at coordinates in metres. Volume features are not in it."""
        xs, ys = np.broadcast_arrays(xs, ys)
        metres = np.stack([xs.ravel(), ys.ravel()])
        heights = np.empty(xs.size)
        for start in range(0, xs.size, _POINT_BATCH):
            part = slice(start, start + _POINT_BATCH)
            heights[part] = self.columns_between(metres[:, part]).table[HEIGHT]
        return heights.reshape(xs.shape) / HEIGHT_METRE

    def height_at(self, x: float, y: float) -> float:
        return float(self.heights(np.array(x, np.float64), np.array(y, np.float64)))

    def sample_grid(self, low: tuple[int, int, int], shape: tuple[int, int, int], stride: int = 1) -> Array:
        """samples[x, y, z] of a box of lattice points."""
        x, y, z = low
        samples = np.empty((shape[0] * shape[1], shape[2]), np.int32)
        columns = self.grid_columns(x, y, stride, shape[:2])
        evaluate_volume(self.program, columns.table, np.array([z]), stride, samples)
        return samples.reshape(shape)

    def sample(self, points: Array) -> Array:
        """Metres to the surface at (n, 3) points in metres, interpolated between lattice points."""
        values = np.empty(len(points))
        for start in range(0, len(points), _POINT_BATCH):
            part = points[start : start + _POINT_BATCH]
            within = np.clip(part[:, 2], -self.max_z - 100, self.max_z + 100)
            lattice = np.column_stack([part[:, :2], within]) / self.voxel_size
            values[start : start + _POINT_BATCH] = self._interpolate(lattice) * self.voxel_size + part[:, 2] - within
        return values

    def gradient(self, points: Array) -> Array:
        """Unit normals at (n, 3) points in metres; straight up where the field is level."""
        steps = np.concatenate([np.eye(3), -np.eye(3)]) * self.voxel_size / 2
        around = self.sample((points[:, None] + steps).reshape(-1, 3)).reshape(-1, 2, 3)
        slopes = around[:, 0] - around[:, 1]
        slopes[~slopes.any(axis=1), 2] = 1
        return slopes / np.linalg.norm(slopes, axis=1, keepdims=True)

    def _interpolate(self, lattice: Array) -> Array:
        cells = np.floor(lattice).astype(np.int64)
        u, v, w = (lattice - cells).T
        columns = self.columns_at((cells[:, :1] + _CORNERS[0]).ravel(), (cells[:, 1:2] + _CORNERS[1]).ravel())
        samples = np.empty((len(cells) * 4, 2), np.int32)
        evaluate_volume(self.program, columns.table, np.repeat(cells[:, 2], 4), 1, samples)
        values = samples.reshape(-1, 2, 2, 2) / VOXEL
        for weight in u[:, None, None], v[:, None], w:
            values = values[:, 0] + weight * (values[:, 1] - values[:, 0])
        return values
