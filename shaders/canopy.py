"""The material of the sheet that carries a forest on beyond its last trees."""

from .nodes import Node, attribute, math, mix, ramp
from .plants import COLOUR, foliage_shade
from .triplanar import POSITION

COVER = "karst_cover"
_CROWN_WIDTH = 7.0
_GAP, _TOP = 0.2, 1.15  # brightness between crowns and on them


def canopy_nodes() -> None:
    position = attribute(POSITION)["Vector"]
    plan = position * (1 / _CROWN_WIDTH, 1 / _CROWN_WIDTH, 0)
    crown = Node("TexVoronoi", named={"Vector": plan, "Scale": 1}, voronoi_dimensions="2D")
    luck, tint, _ = crown["Color"]
    # Whole crowns come and go with the cover, and those about to go shrink first.
    needed = ramp((crown["Distance"] - 0.4).scaled(0.3, luck), -0.01, 1.01).scaled(0.98, 0.01)
    alpha = needed < attribute(COVER)["Fac"]
    light = mix(_GAP, _TOP, ramp(crown["Distance"], 0.72, 0.25))
    colour = attribute(COLOUR)["Color"] * foliage_shade(tint, position) * light
    outward = Node("VectorTransform", plan - crown["Position"], convert_from="OBJECT", convert_to="WORLD")[0]
    # From a low angle, one sees the sides of crowns that face one, and not their tops.
    geometry = Node("NewGeometry")
    normal = math("NORMALIZE", outward.scaled(1.8, geometry["Incoming"].scaled(0.6, geometry["Normal"])))
    leaves = Node("BsdfDiffuse", colour, named={"Normal": normal})
    Node("OutputMaterial", Node("MixShader", alpha, Node("BsdfTransparent")[0], leaves[0])[0])
