"""The facets and clefts of rock that is too far away for its maps to show.

Three sets of joints cut it into blocks, at four sizes, and each block's face has a tilt and a tone of its own.
"""

from .graph.library import shared_group
from .graph.nodes import Node, Socket, Value, inputs, math, outputs, ramp, smooth_ramp, vector
from .graph.ordering import after

# Each size has its width in metres, its strength, and the normals of its joints. Two sets are steep, and one dips.
_SIZES = (
    (58.0, 0.7, ((0.9, 0.4, 0.15), (-0.45, 0.85, -0.2), (0.12, -0.1, 0.3))),
    (22.0, 0.85, ((0.4, 0.9, -0.2), (0.9, -0.35, -0.1), (-0.12, 0.15, 0.4))),
    (8.0, 0.7, ((0.95, 0.1, 0.3), (-0.2, 0.95, 0.2), (0.25, 0.2, 0.7))),
    (2.8, 0.55, ((0.7, 0.7, -0.2), (-0.7, 0.65, 0.3), (-0.2, -0.25, 0.9))),
)
_NEAREST, _WHOLE = 6.0, 24.0  # distances in widths. From near by, a facet would look painted on the smooth mesh
_CLEFT_WIDTH, _CLEFT_SHADE = 0.2, -2.2  # in widths, and in doublings
_TONE, _TILT, _LEDGES = 0.6, 0.65, 1.8


@shared_group(".Karst Facets")
def facets() -> None:
    """How a facet tilts to the side and upwards, and how many doublings of light it has"""
    position, broad, fine = inputs(dict.fromkeys(("Position", "Broad Noise", "Mottle Noise"), (0, 0, 0)))
    distance = Node("LightPath")["Ray Length"]
    bent = broad.scaled(38, fine.scaled(7, position))
    total = vector(0, 0, 0)
    shift: Value = (0, 0, 0)
    for width, strength, joints in _SIZES:
        place = vector(*(bent.dot(joint) for joint in joints)).scaled(1 / width, shift)
        block = math("FLOOR", place)
        # The next size's joints end at this block's, as younger cracks do.
        shift = random = Node("TexWhiteNoise", block)["Color"]
        face = (random - 0.5).scaled((1, 1, _TONE), _cleft(place - block, random) * (0, 0, _CLEFT_SHADE))
        total = face.scaled(smooth_ramp(distance, _NEAREST * width, _WHOLE * width) * strength, total)
    outputs(dict(zip(("Side", "Up", "Light"), total, strict=True)))


def _cleft(within: Socket, random: Socket) -> Socket:
    """1 in a joint that has opened. Most are tight, or the rock would look like masonry."""
    opening = math("MAXIMUM", math("FRACTION", random * 17).scaled(2, -1), 0.001) * _CLEFT_WIDTH
    return ramp(math("MAXIMUM", 1 - within / opening, 0).dot((1, 1, 1)), 0, 0.5)


def faceted(sample: dict[str, Socket], facet: Node, strength: Socket) -> dict[str, Socket]:
    """What the facets change in a layer's sample. One that faces up is lower, so that snow and grass cover it first."""
    strength = after(sample["Roughness"], strength)
    side, up, light = (each * strength for each in facet)
    return {
        "Color": sample["Color"] * math("POWER", 2, light),
        "U": sample["U"] + side * _TILT,
        "V": sample["V"] + up * _TILT,
        "Height": up.scaled(-_LEDGES, sample["Height"]),
    }
