"""Noise a few metres wide, for ground that would be too even.

It is made of hashes, since Blender's Noise Texture would add three loops, which slow Mesa's shader compiler.
"""

import math as arithmetic

from .graph.library import shared_group
from .graph.nodes import Node, Socket, call, inputs, math, mix, outputs, vector

_OCTAVES = (9.0, 0.24), (3.4, 0.23), (1.2, 0.2)  # widths in metres, and strengths
_TURN = 0.9  # radians between octaves, so that their grids do not line up


@shared_group(".Karst Value Noise")
def value_noise() -> None:
    """Three channels from -0.5 to 0.5, over x and y"""
    (place,) = inputs({"Place": (0, 0, 0)})
    cell = math("FLOOR", place)
    t = place - cell
    u, v, _ = t * t * t.scaled(-2, 3)

    def at(x: int, y: int) -> Socket:
        return Node("TexWhiteNoise", cell + (x, y, 0), noise_dimensions="2D")["Color"]

    outputs({"Noise": mix(mix(at(0, 0), at(1, 0), u), mix(at(0, 1), at(1, 1), u), v) - 0.5})


@shared_group(".Karst Mottle")
def mottle() -> None:
    """Three channels around 0"""
    (position,) = inputs({"Position": (0, 0, 0)})
    total: Socket | tuple[int, ...] = (0, 0, 0)
    for number, (width, strength) in enumerate(_OCTAVES, 1):
        cos, sin = arithmetic.cos(number * _TURN) / width, arithmetic.sin(number * _TURN) / width
        # Height slides it sideways, so that it is not streaked down a bank.
        place = vector(position.dot((cos, sin, 0.6 * sin)), position.dot((-sin, cos, 0.6 * cos)))
        total = call(value_noise(), place)[0].scaled(strength, total)
    outputs({"Noise": total})


def mottle_noise(position: Socket) -> Socket:
    return call(mottle(), position)[0]
