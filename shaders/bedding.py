"""The colour bands of the rock's beds, and the stains down its cliffs.

The bands come from the waves of `core/field/rock/beds.py`, so they line up with the ledges at every distance.
"""

from typing import Any

from ..core.base.units import METRE, ONE
from ..core.field.rock.beds import BED_WAVES, FORMATION_CONTRAST, FORMATION_SHARE, FORMATION_WAVES, TURN, beds_of
from ..core.settings.bedrock import Bedrock
from .graph.nodes import Node, Socket, inputs, knob, math, mix, outputs, ramp, vector_knob

# Doublings of red, green and blue, at full strength.
_SOFT_BED = (-0.3, -0.62, -0.9)
_SOFT_FORMATION = (0.1, -0.35, -0.7)
_LAMINAE = (0.9, 1.1, 1.3)
_DARK_STAIN = (-2.35, -2.2, -2.0)
_RUST_STAIN = (0.3, -0.12, -0.8)
_STREAK = 9.0, 9.0, 85.0  # metres


def _waves(turns: Socket) -> Socket:
    t = abs(math("FRACTION", turns).scaled(2, -1))
    return (t * t * t.scaled(-2, 3)).scaled(2, -1)


def _summed(turns: Socket, waves: tuple[tuple[int, float], ...], name: str) -> Socket:
    counts, sizes = zip(*waves, strict=True)
    return _waves(turns.scaled(counts, vector_knob(name))).dot(sizes)


def bedding_nodes() -> None:
    """What the rock's colour is multiplied by."""
    position, normal = inputs({"Position": (0, 0, 0), "Normal": (0, 0, 1)})
    x, y, _ = position
    folds = _waves(x.scaled(vector_knob("Fold X"), y.scaled(vector_knob("Fold Y"), vector_knob("Fold Start"))))
    turns = (position.dot(vector_knob("Dip")) + folds.dot(vector_knob("Fold Height"))) * knob("Rate")
    formation = _summed(turns, FORMATION_WAVES, "Formation Start")
    hardness = ramp(formation.scaled(FORMATION_SHARE, _summed(turns, BED_WAVES, "Bed Start")), -0.5, 0.5)
    laminae = Node("TexNoise", named={"W": turns, "Scale": 190, "Detail": 3, "Roughness": 0.7}, noise_dimensions="1D")
    bands = (0.6 - hardness) * _SOFT_BED
    bands = (0.5 - formation.scaled(FORMATION_CONTRAST, 0.5, clamp=True)).scaled(_SOFT_FORMATION, bands)
    bands = (laminae[0] - 0.5).scaled(_LAMINAE, bands)
    streaks = Node("TexNoise", position / _STREAK, named={"Scale": 1, "Detail": 4, "Roughness": 0.62})[0]
    patches = Node("TexNoise", position / 55, named={"Scale": 1, "Detail": 1})[0]
    streaks = mix(streaks, patches, 0.42)
    stains = ramp(streaks, 0.47, 0.555).scaled(_DARK_STAIN, ramp(streaks, 0.46, 0.39) * _RUST_STAIN)
    steepness = ramp(abs(normal.dot((0, 0, 1))), 0.95, 0.6)
    shade = math("POWER", (2, 2, 2), bands.scaled(knob("Bands"), stains * (knob("Stains") * steepness)))
    outputs({"Shade": shade})


def bedding_knobs(rock: Bedrock, land_seed: int) -> dict[str, Any]:
    beds = beds_of(rock, land_seed)
    xs, ys, starts, heights = zip(*beds.folds, strict=True)
    threes = {
        "Dip": [beds.dip[0] / ONE, beds.dip[1] / ONE, 1],
        "Fold X": [each * METRE / TURN for each in xs],
        "Fold Y": [each * METRE / TURN for each in ys],
        "Fold Start": [each / TURN for each in starts],
        "Fold Height": [each / METRE for each in heights],
        "Formation Start": [each / TURN for each in beds.formation_starts],
        "Bed Start": [each / TURN for each in beds.bed_starts],
    }
    knobs = {f"{name} {at}": value for name, values in threes.items() for at, value in enumerate(values)}
    return knobs | {"Rate": beds.rate * METRE / TURN, "Bands": rock.bands, "Stains": rock.stains}
