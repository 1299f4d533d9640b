"""The names of the stamps that Karst generates. This module loads nothing, so the interface can be drawn from it."""

from typing import NamedTuple


class Stamp(NamedTuple):
    label: str
    tip: str
    proportion: float  # its height over its radius, at which it looks natural


STAMPS = {
    "peak": Stamp("Peak", "One high summit, with sharp ridges between its valleys", 0.62),
    "massif": Stamp("Massif", "A broad group of summits, cut by branching valleys", 0.42),
    "range": Stamp("Range", "A long crest with spurs on both sides", 0.38),
    "mesa": Stamp("Mesa", "A flat top over cliffs and gullied slopes", 0.3),
    "crater": Stamp("Crater", "A fresh bowl with a sharp rim, among rays of rubble", 0.18),
    "basin": Stamp("Basin", "A wide crater with terraced walls and a central peak", 0.13),
    "crater_field": Stamp("Crater Field", "Craters of many sizes, one over another", 0.09),
    "volcano": Stamp("Volcano", "A gullied mountain with a crater in its top", 0.46),
    "crag": Stamp("Crag", "One mass of broken rock", 0.5),
    "boulders": Stamp("Boulders", "Blocks of many sizes, strewn about", 0.26),
    "ledges": Stamp("Ledges", "Tilted beds of rock that break out of the ground", 0.28),
}
