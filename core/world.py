"""A world: a landscape, the edits to it, and all that scripts do with them."""

import numbers
import os
import warnings
from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from .base.arrays import Array
from .base.checks import Spec, checked, checked_choice
from .base.coordinates import as_direction, as_map_point, as_map_points, as_point, as_points
from .base.errors import KarstError, brief
from .caves.network import Passage, passages_of, with_caves
from .drainage.solving import with_drainage
from .field.edits.edits import Edits
from .field.raycast import Hit, raycast
from .field.snapshot import Field
from .field.surface_queries import strongest_layers
from .field.topmost import topmost_heights
from .heightmaps.options import CHANNELS
from .heightmaps.overlay import opened_overlay
from .heightmaps.stamps.brush_image import as_brush_image
from .meshing.chunk_mesh import ChunkMesh
from .scatter.instances import Instances, instances_in
from .scatter.rule_list import number_at, with_rules
from .sculpt.erosion import region_erosion
from .sculpt.image_masks import density_from, painted_from, site_of
from .sculpt.stroke import Stroke
from .settings.brush import SCATTER_BRUSH, SURFACE_KINDS, VOLUME_KINDS, Brush
from .settings.declaration import WORLD_HEIGHTS
from .settings.erosion import ErosionOptions
from .settings.landscape import Landscape
from .settings.presets.planting import preset_rules
from .settings.resolution import Resolution
from .settings.scatter import DENSITY, LAYER_NUMBERS, ScatterRule
from .settings.shapes import ShapeOptions
from .settings.sizing import USUAL_SIZE
from .settings.streaming import BACKENDS, MOST_THREADS, LodSettings, default_threads
from .shapes.route import find_route
from .streaming.blocking import mesh_region, mesh_view
from .water.features import Lake, River, lake_of, lakes_of, rivers_of
from .water.hollows import Hollow
from .water.network import (
    REGION_SIZE,
    asked_network,
    square,
    usual_region,
    with_lake,
    with_network,
    with_rivers,
    without_water_at,
)
from .water.standing import water_levels
from .worldfile.world_file import field_bytes, field_from_bytes, load_field, save_field

_FARTHEST = 1e300
_LODS = Spec("LOD", "", 0, 11)
_THREADS = Spec("Threads", "", 1, MOST_THREADS)
_HEIGHTS = Spec("Height", "", *WORLD_HEIGHTS)


class World:
    """A landscape with its edits. It needs no Blender. Units are metres, Z is up and north is +Y."""

    def __init__(self, landscape: Landscape, voxel_size: float = 1.0) -> None:
        self._field = _solved(Field(_as_landscape(landscape), Resolution(voxel_size), Edits()))

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the world as a .karst file does, so that later releases read it too."""
        return self.__dict__ | {"_field": b"".join(field_bytes(self._field))}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _field=field_from_bytes(state["_field"]))

    def __copy__(self) -> "World":
        """Fields are immutable, so the copy shares one until either world changes."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    @classmethod
    def preset(cls, name: str = "alpine", seed: int = 0, size: float | None = None) -> "World":
        """A built-in landscape and its scatter rules. `size` fits it to a level of so many metres across."""
        world = World(Landscape.preset(name, seed, size))
        world.scatter_rules = preset_rules(name, size)
        return world

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "World":
        """Read a .karst file."""
        world = cls(Landscape())
        world._field = _solved(load_field(path))
        return world

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .karst file, atomically."""
        save_field(self._field, path)

    @property
    def landscape(self) -> Landscape:
        return self._field.landscape

    @landscape.setter
    def landscape(self, landscape: Landscape) -> None:
        self._field = _solved(self._field.with_landscape(_as_landscape(landscape), self._field.resolution))

    @property
    def voxel_size(self) -> float:
        return self._field.voxel_size

    @voxel_size.setter
    def voxel_size(self, size: float) -> None:
        self._field = self._field.with_landscape(self.landscape, self._field.resolution.replace(voxel_size=size))

    @property
    def scatter_rules(self) -> list[ScatterRule]:
        """A new list each time: assign one to change them."""
        return list(self._field.scatter_rules)

    @scatter_rules.setter
    def scatter_rules(self, rules: Sequence[ScatterRule]) -> None:
        self._field = with_rules(self._field, rules)

    def sculpt(self, kind: str, path: ArrayLike, radius: float = 6.0, strength: float = 1.0, **options: Any) -> None:
        """Drag a brush along a path. docs/brushes.md lists the kinds and their options."""
        checked_choice("The brush", kind, VOLUME_KINDS + SURFACE_KINDS)
        self._stroke(kind, path, radius=radius, strength=strength, **options)

    def paint(
        self,
        path: ArrayLike,
        radius: float = 6.0,
        material: int | None = 0,
        strength: float = 1.0,
        erase: bool = False,
        **options: Any,
    ) -> None:
        """Paint a palette layer along a path, or erase it. Erasing None takes every layer off."""
        self._stroke(
            "erase" if erase else "paint", path, radius=radius, material=material, strength=strength, **options
        )

    def paint_scatter(
        self, path: ArrayLike, radius: float = 10.0, rule: int = 0, density: float | None = 0.0, **options: Any
    ) -> None:
        """Give one of the scatter rules so many instances a hectare along a path. None brings back its own density."""
        number = number_at(self._field, rule)
        self._stroke(SCATTER_BRUSH, path, radius=radius, rules=(number,), density=_as_density(density), **options)

    def paint_from_image(self, image: Any, material: int | Sequence[int | None], bounds: Any = None) -> None:
        """Paint a layer where a grey mask is white, or for a list, a layer by each of red, green, blue and alpha.

        `bounds` is the west, south, east and north. Without it, the image is laid over the heightmap.
        """
        with opened_overlay(image, site_of(self.landscape), bounds, is_mask=True) as overlay:
            self._field = self._field.with_edits(painted_from(self._field, overlay, _as_layers(material)))

    def scatter_from_image(
        self, image: Any, rule: int = 0, density: float | None = None, channel: str | None = None, bounds: Any = None
    ) -> None:
        """Thin a scatter rule by a mask. Black is bare, and white has the density, or by default the rule's own."""
        number, density = number_at(self._field, rule), _as_density(density)
        if channel is not None:
            checked_choice("channel", channel, CHANNELS)
        with opened_overlay(image, site_of(self.landscape), bounds, is_mask=True) as overlay:
            self._field = self._field.with_edits(density_from(self._field, overlay, number, density, channel))

    def scatter(self, low: ArrayLike, high: ArrayLike) -> Instances:
        """The plants and rocks in a box, which holds its low corner and not its high one."""
        box = self._within([as_point("low", low), as_point("high", high)])
        return instances_in(self._field, box)

    def erode(self, low: ArrayLike, high: ArrayLike, **options: Any) -> None:
        """Weather the region between two (x, y) corners. docs/settings.md lists the options."""
        corners = as_map_point("low", low), as_map_point("high", high)
        erosion = region_erosion(self._field, *corners, ErosionOptions().replace(**options))
        self._field = self._field.with_edits(erosion.finish())

    def sample(self, points: ArrayLike) -> Array:
        """Metres to the surface at (n, 3) points, negative inside."""
        return self._field.sample(self._within(points))

    def height(self, points: ArrayLike) -> Array:
        """The height of the topmost ground at (n, 2) points."""
        return topmost_heights(self._field, self._within(as_map_points("points", points)))

    def water_level(self, points: ArrayLike) -> Array:
        """The surface of the sea, lake or river at (n, 2) points; NaN where it is dry."""
        return water_levels(self._field, self._within(as_map_points("points", points))[:, :2])

    def rivers(self) -> list[River]:
        return rivers_of(self._field)

    def lakes(self) -> list[Lake]:
        return lakes_of(self._field)

    def caves(self) -> list[Passage]:
        """The passages of the landscape's cave network. Those that were dug by hand are not among them."""
        return passages_of(self._field.caves)

    def add_lake(self, point: ArrayLike, level: float | None = None) -> Lake:
        """Fill the hollow at (x, y), by default to its brim. A lake that is already there takes the new level."""
        place = self._place("point", point)
        field = self._field
        lake = Hollow(field, place).lake(None if level is None else _as_level(level))
        self._field = field = with_lake(field, lake)
        return lake_of(field, lake)

    def remove_water(self, point: ArrayLike) -> None:
        """Remove the lake at (x, y), or else the river there, with its bed."""
        self._field = without_water_at(self._field, self._place("point", point))

    def find_water(self, center: ArrayLike | None = None, size: float | None = None) -> None:
        """Find rivers and lakes on the ground as it now is, in place of those found before.

        Without a square to search, that is the drained one, else the heightmap, else 8 km around the origin.
        """
        field = self._field
        region = usual_region(field.landscape)
        if center is not None or size is not None:
            x, y = (0.0, 0.0) if center is None else self._place("center", center).tolist()
            region = square(x, y, USUAL_SIZE if size is None else checked("size", size, 0.0, REGION_SIZE))
        self._field = with_network(field, asked_network(field, region))

    def route(self, start: ArrayLike, end: ArrayLike, grade: float = 12.0, width: float = 8.0) -> Array:
        """(n, 3): a way for a road between two (x, y) points, within a grade in percent, and clear of lakes."""
        options = ShapeOptions("road", grade=grade, width=width)
        return find_route(self._field, self._place("start", start), self._place("end", end), options)

    def material_at(self, points: ArrayLike) -> Array:
        """The strongest palette layer at (n, 3) points."""
        return strongest_layers(self._field, self._within(points))

    def raycast(self, origin: ArrayLike, direction: ArrayLike, max_distance: float = 1e4) -> Hit | None:
        """The first hit of a ray on the ground, or None."""
        if not isinstance(max_distance, numbers.Real) or not max_distance >= 0:
            raise KarstError(f"max_distance is {brief(max_distance)}; it must be a number that is not negative.")
        reach = float(min(max_distance, _FARTHEST))
        return raycast(self._field, as_point("origin", origin), as_direction("direction", direction), reach)

    def mesh_view(
        self, viewer: ArrayLike, view_distance: float = 4096.0, backend: str = "cpu", threads: int | None = None
    ) -> list[ChunkMesh]:
        """The chunks that a viewer would see, finest and first where they are nearest."""
        checked_choice("backend", backend, BACKENDS)
        view = LodSettings(view_distance)
        return mesh_view(self._field, view, as_point("viewer", viewer), _as_threads(threads), backend)

    def mesh_region(
        self, low: ArrayLike, high: ArrayLike, lod: int = 0, backend: str = "cpu", threads: int | None = None
    ) -> list[ChunkMesh]:
        """The chunks of one LOD that cover a box."""
        checked_choice("backend", backend, BACKENDS)
        corners = as_point("low", low), as_point("high", high)
        lod = checked("lod", lod, 0, _LODS)
        return mesh_region(self._field, *corners, lod, LodSettings().chunk_cells, _as_threads(threads), backend)

    def _within(self, points: ArrayLike) -> Array:
        array = as_points("points", points)
        self._field.check_reach("A point", array)
        return array

    def _place(self, name: str, point: ArrayLike) -> Array:
        place = as_map_point(name, point)
        self._field.check_reach(name, place)
        return place

    def _stroke(self, kind: str, path: ArrayLike, /, **options: Any) -> None:
        if options.get("material", 0) is None:
            options["material"] = -1
        if options.get("height") is not None:
            options["height"] = checked("height", options["height"], 0.0, _HEIGHTS)
        if "normal" in options:
            options["normal"] = tuple(as_direction("normal", options["normal"]))
        if options.get("image") is not None:
            options["image"] = as_brush_image(options["image"])
        stroke = Stroke(Brush(kind).replace(**options))
        self._field = stroke.along(self._field, as_points("path", path))
        if stroke.notice:
            warnings.warn(stroke.notice, stacklevel=3)


def _solved(field: Field) -> Field:
    return with_caves(with_rivers(with_drainage(field)))


def _as_level(level: Any) -> float:
    """With all its digits, so that a lake's own level can be given back."""
    checked("level", level, 0.0, _HEIGHTS)
    return float(level)


def _as_density(density: float | None) -> float | None:
    return None if density is None else checked("density", density, 0.0, DENSITY)


def _as_layers(material: Any) -> int | list[int | None]:
    if not isinstance(material, list | tuple):
        return checked("material", material, 0, LAYER_NUMBERS)
    if len(material) > len(CHANNELS):
        raise KarstError(f"material has {len(material)} entries, and an image has at most {len(CHANNELS)} channels.")
    return [None if each is None else checked("material", each, 0, LAYER_NUMBERS) for each in material]


def _as_threads(threads: int | None) -> int:
    return default_threads() if threads is None else checked("threads", threads, 1, _THREADS)


def _as_landscape(landscape: object) -> Landscape:
    if not isinstance(landscape, Landscape):
        raise KarstError(
            f"{brief(landscape)} is not a Landscape; make one with Landscape.preset or Landscape.from_heightmap."
        )
    return landscape
