"""What to bake. This module loads no kernel, so the interface can be drawn from it."""

from dataclasses import dataclass

from ..core.base.errors import KarstError
from ..core.settings.declaration import Off, Settings, setting
from ..core.settings.streaming import BACKENDS
from .engines import ENGINES

SMALLEST_TEXTURE = 64
_ENGINE_TIP = "Sets axes, units, names and sizes"


@dataclass(frozen=True)
class Region:
    """A rectangle in the terrain's own metres."""

    x0: float
    y0: float
    x1: float
    y1: float

    def __post_init__(self) -> None:
        corners = f"({self.x0:g}, {self.y0:g}) to ({self.x1:g}, {self.y1:g})"
        if not all(abs(each) < 1e300 for each in (self.x0, self.y0, self.x1, self.y1)):
            raise KarstError(f"The region from {corners} holds NaN or infinity; coordinates must be finite.")
        if self.x1 <= self.x0 or self.y1 <= self.y0:
            raise KarstError(f"The region from {corners} is empty; give X0 Y0 X1 Y1 with the low corner first.")

    @property
    def area(self) -> tuple[float, float, float, float]:
        return self.x0, self.y0, self.x1, self.y1


@dataclass(frozen=True)
class MeshOptions(Settings):
    engine: str = setting("generic", "Engine", _ENGINE_TIP, choices=tuple(ENGINES))
    format: str = setting(
        "auto",
        "Format",
        "The kind of mesh file; Auto suits the engine",
        choices=("auto", "glb", "fbx", "obj", "usd", "stl"),
    )
    tile_size: float = setting(128.0, "Tile Size", "Width of a tile, rounded to whole voxels", 1, 100_000, "m")
    world_grid: bool = setting(
        False, "World Grid", "Lay whole tiles from the terrain's origin and name them by place, so that regions add up"
    )
    lods: int = setting(1, "LODs", "Levels of detail for each tile, each with a quarter of the triangles", 1, 8)
    borders: str = setting(
        "locked",
        "Borders",
        "Keep borders whole at every LOD, or thin them and hide gaps with skirts",
        choices=("locked", "skirts"),
    )
    simplify: float = setting(
        0.0, "Simplify", "How far the finest LOD may stray to save triangles", 0, 100, "m", off=Off(0, "Off", 0.1)
    )
    collision: int = setting(
        -1, "Collision LOD", "The LOD of a collision mesh for each tile", -1, 7, off=Off(-1, "None", 0)
    )
    closed: bool = setting(False, "Closed", "Give each tile sides and a bottom. STL always has them")
    material: str = setting(
        "colours",
        "Material",
        "Vertex colours, layer weights with the palette's maps, or baked textures",
        choices=("colours", "weights", "textures"),
    )
    texture_size: int = setting(1024, "Texture Size", "Pixels along a baked texture, halved at each LOD", 64, 8192)
    backend: str = setting("cpu", "Backend", "What meshes the tiles. The files are the same", choices=BACKENDS)
    unwrap: str = setting(
        "auto",
        "Unwrap",
        "Auto gives cliffs and caves islands of their own. Planar maps everything from above, as one island",
        choices=("auto", "planar"),
    )
    far_map: int = setting(
        0,
        "Far Map",
        "Pixels along a map, baked from above, that all LODs but the first share",
        0,
        2048,
        off=Off(0, "Off", 256),
    )
    plants: bool = setting(True, "Plants and Rocks", "Write each model once, and a table of instances for each tile")
    ground_cover: bool = setting(
        True, "Ground Cover", "Include grass, flowers, ferns, reeds and stones, which are most of the instances"
    )
    water: bool = setting(True, "Water", "Write the surfaces of the sea, lakes, rivers and cave streams")
    one_file: bool = setting(False, "One File", "Also write the whole region as one GLB or USD stage, with instancing")

    @property
    def file_format(self) -> str:
        return ENGINES[self.engine].mesh_format if self.format == "auto" else self.format

    @property
    def is_closed(self) -> bool:
        return self.closed or self.file_format == "stl"

    @property
    def has_scene(self) -> bool:
        """Whether a scene, or a script that builds one, is written for the engine."""
        return self.engine != "generic" and self.file_format == ENGINES[self.engine].mesh_format

    @property
    def has_godot_scene(self) -> bool:
        return self.has_scene and self.engine == "godot"

    @property
    def allows_plants_and_water(self) -> bool:
        """STL is for printing, so it has the ground alone."""
        return self.file_format != "stl"

    def texture_size_of(self, lod: int) -> int:
        return max(self.texture_size >> lod, SMALLEST_TEXTURE)

    def material_of(self, lod: int) -> str:
        return "textures" if lod and self.far_map else self.material

    def check(self) -> None:
        if self.one_file and self.file_format not in ("glb", "usd"):
            raise KarstError(f"One file needs GLB or USD, and the format is {self.file_format.upper()}.")
        if self.file_format == "stl" and self.far_map:
            raise KarstError("STL cannot hold a far map; use another format.")
        if 0 < self.far_map < SMALLEST_TEXTURE:
            raise KarstError(f"far_map is {self.far_map}; it must be 0, or {SMALLEST_TEXTURE} at least.")
        if self.file_format == "stl" and self.material != "colours":
            raise KarstError(f"STL cannot hold {self.material}; use another format.")
        if self.file_format == "obj" and self.material == "weights":
            raise KarstError("OBJ cannot hold four weights for a vertex; use GLB, FBX or USD, or bake textures.")
        if self.is_closed and self.borders == "skirts":
            raise KarstError("Closed tiles need locked borders; they have no use for skirts.")


@dataclass(frozen=True)
class HeightmapOptions(Settings):
    engine: str = setting("generic", "Engine", _ENGINE_TIP, choices=tuple(ENGINES))
    format: str = setting(
        "auto", "Format", "The kind of height file; Auto suits the engine", choices=("auto", "png", "raw", "r16", "exr")
    )
    size: int = setting(
        0,
        "Samples",
        "Samples along a tile. Automatic is a number near 513 that the engine takes",
        0,
        8193,
        off=Off(0, "Automatic", 1025),
    )
    tiles: int = setting(1, "Tiles", "Tiles along each side. They share their edges and one height range", 1, 64)
    maps: bool = setting(
        True, "Maps", "Also write layer weights, normals, a hole mask, water and the density of plants"
    )
    match_voxels: bool = setting(
        False, "Match Voxels", "Let the automatic number of samples be about one for each voxel"
    )
