"""The material of the sheet that carries a forest on beyond its last trees."""

from typing import Any

from .graph.nodes import Node, attribute, mix, ramp
from .haze import in_haze
from .instancing import COVER
from .plants import COLOUR, foliage_shade
from .triplanar import POSITION

_CROWN_WIDTH, _GROUP_WIDTH = 7.0, 45.0
_GAP, _HIDDEN_GAP, _TOP = 0.2, 0.7, 1.05  # brightness between crowns and on them
_WARMTH = (0.98, 1.0, 0.92)  # real crowns light each other, and see less of the blue sky than a sheet does


def canopy_nodes(haze: Any) -> None:
    position = attribute(POSITION)["Vector"]
    plan = position * (1 / _CROWN_WIDTH, 1 / _CROWN_WIDTH, 0)
    crown = Node("TexVoronoi", named={"Vector": plan, "Scale": 1}, voronoi_dimensions="2D")
    random, tint, _ = crown["Color"]
    # Whole crowns come and go with the cover, and those about to go shrink first.
    needed = ramp((crown["Distance"] - 0.4).scaled(0.3, random), -0.01, 1.01).scaled(0.98, 0.01)
    alpha = needed < attribute(COVER)["Fac"]
    # From a low angle, crowns hide the gaps between them, and one sees their sides and not their tops.
    geometry = Node("NewGeometry")
    steepness = ramp(abs(geometry["Incoming"].dot(geometry["Normal"])), 0.1, 0.6)
    light = mix(mix(_HIDDEN_GAP, _GAP, steepness), _TOP, ramp(crown["Distance"], 0.72, 0.25))
    # Groups of taller trees are what still shows when single crowns are smaller than a pixel.
    groups = Node("TexNoise", position, named={"Scale": 1 / _GROUP_WIDTH, "Detail": 2, "Roughness": 0.9})["Color"] - 0.5
    light *= groups.dot((2, 0, 0)) + 1
    colour = attribute(COLOUR)["Color"] * foliage_shade(tint, position) * light * _WARMTH
    bulge = (plan - crown["Position"]).scaled(1.5, groups * (4.5, 4.5, 0))
    outward = Node("VectorTransform", bulge, convert_from="OBJECT", convert_to="WORLD")[0]
    normal = (geometry["Incoming"].scaled(0.8, geometry["Normal"]) + outward).unit()
    leaves = Node("BsdfDiffuse", colour, named={"Normal": normal})
    Node("OutputMaterial", Node("MixShader", alpha, Node("BsdfTransparent")[0], in_haze(haze, leaves[0]))[0])
