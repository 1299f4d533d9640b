"""The WGSL. What it must agree on with Python is generated from Python: constants, records, tables and opcodes.

The files under wgsl/ are the twins of the Python files of the same paths.
"""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..base import units
from ..base.arrays import Array
from ..chunks import edge_samples, vertex_attributes
from ..field import assembly, noise, ramps, selection  # noqa: F401 - importing the assembly declares every opcode
from ..field.caves import network, passages
from ..field.edits import shape_sampling, surface_tiles, voxel_bricks
from ..field.height import drained, erosion_noise, fractal, grid_spline, heightmap
from ..field.height import stage as height
from ..field.landforms import outline, patterns
from ..field.landforms import params as landform
from ..field.material import biomes
from ..field.material import stage as material
from ..field.program import OPCODES, Operation, Stage
from ..field.rock import beds as rock_beds
from ..field.rock import cliffs, relief
from ..field.scale import Scale
from ..field.volume import arches, caves
from ..field.water import beds, rivers
from ..jit.annotations import LongRows, Wide, hints_of
from ..meshing import regular, tables, transition, vertices
from ..meshing.transition_mask import Face
from ..sparse import block_index
from . import records

FOLDER = Path(__file__).with_name("wgsl")
GPU_STAGES = Stage.BASE, Stage.HEIGHT, Stage.VOLUME, Stage.MATERIAL
_CONSTANTS = {
    units: "ONE METRE HEIGHT_METRE VOXEL MAX_HEIGHT_METRES MAX_HEIGHT_VOXELS",
    block_index: "XY_BIAS Z_BIAS",
    noise: "COS SIN PHASE_U PHASE_V SEED AMPLITUDE SLOPE_COS SLOPE_SIN "
    "PRIME_X PRIME_Y PRIME_Z SCRAMBLE_FIRST SCRAMBLE_SECOND CELL_3D",
    selection: "SELECTED_WORDS",
    height: "X Y POS_X POS_Y HEIGHT UNFLATTENED STEEPNESS SLOPE OVERHANG_RANGE ARCH_RADIUS ARCH_ALONG ARCH_ACROSS "
    "ARCH_FOOT CRAG_SIDE LEDGE_SLOPE LEDGE_SPAN SHEER SURFACE_Z SOIL_TOP ROWS HEIGHT_SHIFT",
    fractal: "CREASE THREE_QUARTERS LOWEST HIGHEST",
    erosion_noise: "TINY",
    grid_spline: "CELL_BITS",
    drained: "GENTLEST_GULLIED",
    heightmap: "GENTLEST_ERODED",
    rivers: "RIVER_X RIVER_Y RIVER_LEVEL RIVER_HALF RIVER_DEPTH RIVER_BANK RIVER_CUT RIVER_FILL RIVER_NUMBER "
    "RIVER_EAST RIVER_NORTH RIVER_LENGTH RIVER_WORDS",
    beds: "BANK_SLOPE STEEPENING WIDEST_BANK FREEBOARD MARGIN",
    ramps: "SHARE NOISE_SWING NOISE_OCTAVES OWNER QUANTITY ZERO SIGN WIDTH RATE",
    landform: "RADIUS RADIUS_BITS AXIS_BITS PROFILE_STEPS FARTHEST_MEANDER BLEND_ADD BLEND_HIGHEST BLEND_LOWEST "
    "DUNES TERRACES STAMP CELLS START_U START_V HEADING_U HEADING_V LENGTH RISE GULLY_DEPTH MASK_HEIGHT MASK_NOISE",
    outline: "TURNING NEAR_MIDDLE",
    patterns: "WINDWARD STEEPEST_PROFILE EMPTY_CELLS",
    arches: "ARCH_SPACING",
    rock_beds: "BED_BITS BED_STEPS JOINT_BITS CRAG_JOINTS BED_RATE BED_DIP_X BED_DIP_Y JOINT_COS JOINT_SIN JOINT_SEED "
    "BED_FOLDS FOLD_WORDS FOLD_COUNT BED_ROWS BED_HARDNESS BED_FIRST BED_SECOND BED_SHIFT BED_GAIN BED_WORDS",
    relief: "BLOCK_SHARPNESS SECOND_OFFSET",
    cliffs: "GENTLEST_BENCHED GENTLEST_CRAGGY GENTLEST_LEDGED MOST_CRAG_LIFT CRAG_SHARPNESS",
    network: "CAVE_X CAVE_Y CAVE_Z CAVE_HALF CAVE_RISE CAVE_LIFT CAVE_SLOT CAVE_FLOOR CAVE_CLEAR CAVE_SHAFT CAVE_ROUGH "
    "CAVE_RUBBLE CAVE_WET CAVE_DEEP CAVE_EAST CAVE_NORTH CAVE_LENGTH CAVE_LAST_EAST CAVE_LAST_NORTH CAVE_WORDS "
    "WATER_DROP",
    passages: "OVERLAP WATER_BANK FAR_AWAY",
    caves: "FIRST_TUNNEL SEED_STEP CAVE_SQUASH",
    material: "POINT_X POINT_Y POINT_Z DEPTH NORMAL_Y NORMAL_Z POINT_FLOW POINT_MOISTURE "
    "POINT_TEMPERATURE POINT_NOISE POINT_ROWS FULL_PAINT GRASS ROCK SAND SNOW MOISTURE TEMPERATURE CLIMATE_ROWS",
    biomes: "MOISTURE_SWING TEMPERATURE_SWING",
    surface_tiles: "ADD FADE FLOW SEDIMENT",
    voxel_bricks: "SHIFT CUT FILL BIAS",
    shape_sampling: "LEVEL WEIGHT FULL FAR SET RAISE JOIN",
    Face: "EAST NORTH TOP INTERIOR",
    regular: "WORD_CELLS",
    transition: "CELL_STEPS TRANSITION_STEPS",
    vertices: "EDGE_STEPS",
    edge_samples: "STEEPEST",
    vertex_attributes: "FAINT_GRADIENT",
    records: "WORKGROUP BOUNDS_BIAS HEADER_WORDS BOX_WORDS",
}
_CASE_TABLES = tables.regular_cases, tables.regular_edges, tables.transition_cases, tables.transition_edges


@functools.cache
def case_tables() -> Array:
    """The mesher's tables, which the pool starts with."""
    return np.concatenate([table().ravel() for table in _CASE_TABLES], dtype=np.int32)


def _table_readers() -> Iterator[str]:
    start = 0
    for table in _CASE_TABLES:
        rows, width = table().shape
        yield f"fn {table.__name__}(row: i32, at: i32) -> i32 {{ return pool[{start} + row * {width} + at]; }}"
        start += rows * width


def _record(kind: Any, buffer: str) -> str:
    """A struct, and `Name_at(word)` to read one. A table is the word where it starts, and floats are left out."""
    fields = []
    values = []
    for number, (name, hint) in enumerate(hints_of(kind).items()):
        word = f"{buffer}[at + {number}]"
        if hint is not float:
            fields.append(f"{name}: {'Wide' if hint == Wide else 'i32'}")
            values.append({Wide: word, LongRows: f"at + i32({word}.x)", int: f"i32({word}.x)"}[hint])
    name = kind.__name__
    reader = f"fn {name}_at(at: i32) -> {name} {{ return {name}({', '.join(values)}); }}"
    return f"struct {name} {{ {', '.join(fields)} }}\n{reader}"


def _interpreter(stage: Stage) -> str:
    """Runs one operation, if it is of this stage."""
    cases = " ".join(
        f"case {each.number}: {{ {name}(op); }}" for name, each in sorted(OPCODES.items()) if each.stage == stage
    )
    return f"fn run_{stage.name.lower()}_step(op: Step) {{ switch op.opcode {{ {cases} default: {{}} }} }}"


@functools.cache
def wgsl() -> str:
    params = {each.params for each in OPCODES.values() if each.params and each.stage in GPU_STAGES}
    constants = [(name, getattr(owner, name)) for owner, names in _CONSTANTS.items() for name in names.split()]
    return "\n".join(
        [
            *(f"const {name}: i32 = {int(value)};" for name, value in constants),
            *sorted(_record(kind, "code") for kind in (Scale, Operation, drained.SquareParams, *params)),
            *(_record(kind, "batch") for kind in (records.DispatchHeader, records.BoxRecord, selection.Selected)),
            *_table_readers(),
            *map(_interpreter, GPU_STAGES),
            *(file.read_text(encoding="utf-8") for file in sorted(FOLDER.rglob("*.wgsl"))),
        ]
    )
