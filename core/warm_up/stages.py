"""The order of the warm-up: all that the first ground needs, and then the rest."""

import contextlib
from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

from ..caves import loose_rock, search
from ..chunks.cpu_builder import build_chunks
from ..chunks.plan import plan_chunks
from ..chunks.splitting import join_with_crests
from ..drainage import deposits, grids, marching, routing
from ..far_maps import tiles
from ..field.caves.daylight import survey_passages
from ..field.caves.passages import carve_passages
from ..field.edits import surface_tiles
from ..field.edits.edits import Edits
from ..field.height.drained import drained_heights
from ..field.material import stage as material_stage
from ..field.material import weights
from ..field.material.survey import survey_drainage, survey_shore
from ..field.program import OPCODES
from ..field.snapshot import Field
from ..field.water import beds, shores
from ..jit.decorators import Routine, size_of, with_callees
from ..jit.precompile import Task, precompile
from ..scatter import crossings, masks, obstacles, pattern, poses
from ..settings.landscape import Landscape
from ..settings.resolution import Resolution
from ..settings.streaming import default_threads
from ..shapes import route
from ..water import flooding, nearest
from ..worldfile import records
from .exercises import EXERCISES

_MESHING = plan_chunks, build_chunks, join_with_crests
_MOST_PROCESSES = 8  # each takes some 400 MB
# Shares of the time that the whole takes on a new machine.
_FIRST_GROUND_ENDS, _LANDFORMS_END, _TOOLS_COMPILED = 0.45, 0.8, 0.97
_COMPILING_SHARE = 0.9  # of a set of routines, the rest being their loading


class Step(NamedTuple):
    status: str
    share: float  # of the whole warm-up


def _compile(what: str, sizes: dict[Task, int], start: float, end: float) -> Iterator[Step]:
    with contextlib.closing(precompile(sizes, min(default_threads(), _MOST_PROCESSES))) as shares:
        for share in shares:
            yield Step(f"Compiling {what}", start + (end - start) * share)


def _load(what: str, routines: Iterable[Any], start: float, end: float) -> Iterator[Step]:
    every = with_callees(routines)
    sizes = {each.py_func: size_of(each.py_func) for each in every if each.awaits_caching}
    compiled = start + (end - start) * _COMPILING_SHARE if sizes else start
    yield from _compile(what, sizes, start, compiled)
    for count, each in enumerate(every, 1):
        each.load()
        yield Step(f"Loading {what}", compiled + (end - compiled) * count / len(every))


def routines_for(field: Field) -> list[Routine]:
    """Those of a landscape's own operations, and of the drainage, water and caves that it may be waiting for."""
    is_drained = field.landscape.drainage.acts
    water = _water_routines() if is_drained or field.waters.network or field.waters.lakes else []
    caves = _cave_routines() if field.landscape.caves.enabled else []
    return [*field.landscape_routines, *(_drainage_routines() if is_drained else ()), *water, *caves]


def _routines_in(*modules: Any) -> list[Routine]:
    return [each for module in modules for each in vars(module).values() if isinstance(each, Routine)]


def _scatter_routines() -> list[Routine]:
    return _routines_in(pattern, crossings, masks, obstacles, poses, material_stage, surface_tiles, weights)


def _water_routines() -> list[Routine]:
    opcodes = beds.cut_beds, shores.survey_rivers, shores.survey_lake, survey_shore
    return [*_routines_in(beds, flooding, nearest), *(each.routine for each in opcodes)]


def _cave_routines() -> list[Routine]:
    opcodes = carve_passages, survey_passages
    return [*_routines_in(search, loose_rock, flooding, nearest, records), *(each.routine for each in opcodes)]


def _drainage_routines() -> list[Routine]:
    solver = _routines_in(marching, routing, grids, deposits, records)  # the last packs the result, on the main thread
    opcodes = drained_heights, survey_shore, survey_drainage
    return [*solver, *(each.routine for each in opcodes)]


def first_ground(landscape: Landscape, resolution: Resolution) -> Iterator[Step]:
    """Load what streaming an unedited landscape needs, saying now and then what is being done."""
    routines = [*_MESHING, *routines_for(Field(landscape, resolution, Edits()))]
    return _load("the terrain", routines, 0.0, _FIRST_GROUND_ENDS)


def _opcode_routines() -> list[Routine]:
    return [opcode.routine for opcode in OPCODES.values()]


def is_first_run() -> bool:
    return any(each.awaits_caching for each in _opcode_routines())


def the_rest() -> Generator[Step, None, None]:
    """Load every other opcode, so that no setting ever waits for one, and then the kernels of the tools."""
    compiles = is_first_run()
    others = *_opcode_routines(), *_drainage_routines(), *_water_routines(), *_routines_in(route)
    others += (*_scatter_routines(), *_cave_routines(), *_routines_in(tiles))
    yield from _load("the other landforms", [*_MESHING, *others], _FIRST_GROUND_ENDS, _LANDFORMS_END)
    if compiles:
        yield from _compile("the tools", dict.fromkeys(EXERCISES, 1), _LANDFORMS_END, _TOOLS_COMPILED)
    for exercise in EXERCISES:
        exercise()
        yield Step("Loading the tools", _TOOLS_COMPILED)
