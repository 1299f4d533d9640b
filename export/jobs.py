"""What is asked for one tile, and what comes back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..core.chunks.style import VertexStyle
from ..core.field.snapshot import Field
from .meshes.tiles import Tile
from .options import MeshOptions

PARTS = GROUND, PLANTS, WATER = "ground", "plants", "water"  # of a tile. Each is rebuilt only when it has changed


class Source(NamedTuple):
    terrain: Any  # the object, for its palette
    field: Field
    style: VertexStyle
    file: Path | None  # that the terrain came from


class Planting(NamedTuple):
    """A scatter rule whose instances go out."""

    rule: int  # its index in the field's list
    model: str
    variants: int


class TileJob(NamedTuple):
    label: str
    name: str
    tile: Tile
    options: MeshOptions
    floor: float  # of closed tiles
    layers: Sequence[int]  # that vertices have weights for
    plantings: Sequence[Planting] = ()
    parts: Sequence[str] = (GROUND,)

    def key(self, part: str) -> str:
        """The key of one of this tile's parts in the journal."""
        return self.label if part == GROUND else f"{self.label} {part}"


class Baked(NamedTuple):
    files: dict[str, bytes]
    info: Any  # for the manifest; None where there is nothing


NOTHING = Baked({}, None)


class Progress(NamedTuple):
    done: int
    total: int
    reused: int = 0
    notice: str = ""
