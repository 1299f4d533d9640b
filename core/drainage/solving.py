"""Solving a landscape's drainage, coarse first, and remembering the last few results."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..base.lru import Lru
from ..field.height.drained import DrainedGround
from ..field.snapshot import Field
from ..settings.landscape import Landscape
from .basins import find_basins
from .finishing import finished
from .incision import COARSEST, Incision, passes_on
from .uplift import UpliftSampler, drainage_key

PREVIEW_SIDES = 129, 513
_BASIN_SIDE = 129
_FINISHING_PASSES = 2.5  # about as long as finishing takes
_solved: Lru[DrainedGround] = Lru(128 << 20)  # so that an undo finds its ground at once


class Progress(NamedTuple):
    share: float
    ground: DrainedGround | None  # a preview, or last of all the result


def remember(ground: DrainedGround) -> None:
    _solved.put(ground.key, ground, ground.heights.nbytes + ground.maps.nbytes)


def remembered(key: str) -> DrainedGround | None:
    return _solved.get(key)


def solve_steps(land: Landscape, previews: Collection[int] = ()) -> Iterator[Progress]:
    """Give the progress after each pass over a grid. `previews` are the sides of grids to finish on the way."""
    settings = land.drainage
    finest = settings.cells + 1
    sides = [side for power in range(settings.cells.bit_length()) if (side := (1 << power) + 1) >= COARSEST]
    total = sum(passes_on(side) * side * side for side in sides) + _FINISHING_PASSES * finest * finest
    done = 0
    incision = Incision(settings, land.seed, land.sea_level if land.water else None, UpliftSampler(land))
    for level, is_last in incision.passes():
        done += level.side * level.side
        yield Progress(done / total, None)
        if is_last and level.side == _BASIN_SIDE:
            basins = find_basins(land, level)
        if is_last and level.side == finest:
            ground = finished(settings, incision, level, basins, drainage_key(land))
            remember(ground)
            yield Progress(1.0, ground)
        elif is_last and level.side in previews:
            yield Progress(done / total, finished(settings, incision, level, basins, ""))


def solve(land: Landscape) -> DrainedGround:
    return next(step.ground for step in solve_steps(land) if step.ground)


def with_drainage(field: Field) -> Field:
    """The field with its drainage solved, however long that takes."""
    land = field.landscape
    if not land.drainage.acts:
        return field
    key = drainage_key(land)
    if field.drained and field.drained.key == key:
        return field
    return field.with_drained(remembered(key) or solve(land))
