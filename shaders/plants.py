"""The materials of the built-in plants and rocks. A model's vertices give its colour, and these vary it."""

from typing import Any

from ..core.models import atlas, cactus
from ..core.models.herbs import GRASS
from ..core.models.model import SOIL_U
from ..core.models.rocks import ROCK
from .graph.nodes import Node, Socket, Value, attribute, call, math, mix, ramp
from .haze import in_haze
from .image_cache import atlas_image
from .instancing import GROUND_COLOUR, PLACE, TINT
from .textures import bark_textures, leaf_textures, patterns, sprays
from .textures.leaf_textures import HEADROOM
from .triplanar import POSITION

COLOUR = "Color"
SOLID_GAIN = 1.8  # a mesh holds foliage this much brighter than it is, as Solid view shows the ground
_THROUGH_A_LEAF = (1.15, 1.1, 0.5)
_MOST_ALPHA_LAYERS = 6.5  # Cycles turns a ray black after 8, by default
_SHADOW = 0.55  # the share of light that a leaf stops
_STAND_SIZE = 45.0  # metres over which the colour of foliage drifts
_SWARD_GAIN = 1.35  # blades shade each other, which the ground's maps already allow for
_PALEST_BLADE = 0.5  # it passes as much light as it reflects, so a paler one would glow
_UPRIGHTNESS = 1.3
_IRON_STAIN = (0.7, 0.53, 0.38)
_DEFAULT_GROUND = (0.1, 0.145, 0.03)


def leaf_image() -> Any:
    return atlas_image("Karst-leaves", (leaf_textures, sprays, atlas), leaf_textures.leaf_atlas)


def bark_image() -> Any:
    return atlas_image("Karst-bark", (bark_textures, leaf_textures, patterns, atlas, cactus), bark_textures.bark_atlas)


def _leaf_texture() -> Node:
    return Node("TexImage", image=leaf_image())


def foliage_shade(tint: Socket, place: Socket) -> Socket:
    """What multiplies a crown's colour: its own hue and brightness, and those of the stand that it is in."""
    stand = Node("TexNoise", place, named={"Scale": 1 / _STAND_SIZE, "Detail": 1})[0] - 0.5
    warmth = stand.scaled(1.3, tint - 0.5)
    light = math("FRACT", tint * 17.3) - 0.5
    return math("POWER", (2, 2, 2), warmth.scaled((0.75, 0.35, -0.05), light * 0.5))


def _own_shade() -> Socket:
    return foliage_shade(attribute(TINT, "INSTANCER")["Fac"], attribute(PLACE, "INSTANCER")["Vector"])


def _thin_leaf(reflected: Value, transmitted: Value, normal: Socket | None = None) -> Socket:
    named = {"Normal": normal} if normal else {}
    sides = Node("BsdfDiffuse", reflected, named=named), Node("BsdfTranslucent", transmitted, named=named)
    return Node("AddShader", sides[0][0], sides[1][0])[0]


def _foliage(texture: Node) -> Socket:
    colour = attribute(COLOUR)["Color"] * texture["Color"] * (HEADROOM / SOLID_GAIN) * _own_shade()
    # A soft normal points out of the crown, and is reversed on a card's back: there, daylight comes through it.
    back = Node("NewGeometry")["Backfacing"]
    return _thin_leaf(colour * mix(1, 0.8, back), colour * _THROUGH_A_LEAF * mix(0.55, 0.9, back))


def card_nodes(haze: Any) -> None:
    texture, path = _leaf_texture(), Node("LightPath")
    leaves, clear = in_haze(haze, _foliage(texture)), Node("BsdfTransparent")[0]
    Node("OutputMaterial", Node("MixShader", texture["Alpha"], clear, leaves)[0], target="EEVEE")
    # Light reaches a wood's floor after more bounces than renders allow, so leaves let some straight through.
    alpha = texture["Alpha"] * mix(1, _SHADOW, math("MAXIMUM", path["Is Shadow Ray"], path["Is Diffuse Ray"]))
    alpha = math("MAXIMUM", alpha, path["Transparent Depth"] > _MOST_ALPHA_LAYERS)
    Node("OutputMaterial", Node("MixShader", alpha, clear, leaves)[0], target="CYCLES")


def leaf_nodes(haze: Any) -> None:
    Node("OutputMaterial", in_haze(haze, _foliage(_leaf_texture())))


def bark_nodes(haze: Any) -> None:
    texture = Node("TexImage", image=bark_image())
    tone = attribute(TINT, "INSTANCER")["Fac"].scaled(0.4 * HEADROOM, 0.8 * HEADROOM)
    bump = Node("Bump", named={"Height": texture["Alpha"], "Distance": 0.025, "Strength": 0.8})
    colour = attribute(COLOUR)["Color"] * texture["Color"] * tone
    Node("OutputMaterial", in_haze(haze, Node("BsdfDiffuse", colour, named={"Normal": bump[0]})[0]))


def grass_nodes(patches: Any, haze: Any) -> None:
    given = attribute(GROUND_COLOUR, "INSTANCER")["Vector"]
    ground = mix(_DEFAULT_GROUND, given, given.dot((1, 1, 1)) > 0) * call(patches)[0]
    share, _, _ = Node("TexCoord")["UV"]
    tone = attribute(TINT, "INSTANCER")["Fac"].scaled((0.24, 0.14, 0.1), (0.88, 0.93, 0.95))
    colour = attribute(COLOUR)["Color"] * mix((1, 1, 1), ground * _SWARD_GAIN / GRASS, share) * tone
    red, green, blue = colour
    colour /= math("MAXIMUM", math("MAXIMUM", math("MAXIMUM", red, green), blue) / _PALEST_BLADE, 1)
    # Normals that point up light a meadow as its ground is lit. On a blade's back they point down, and light passes.
    geometry = Node("NewGeometry")
    normal = geometry["Backfacing"].scaled((0, 0, -2 * _UPRIGHTNESS), geometry["Normal"] + (0, 0, _UPRIGHTNESS))
    Node("OutputMaterial", in_haze(haze, _thin_leaf(colour, colour, normal.unit())))


def rock_nodes(look: Any, haze: Any) -> None:
    rock = call(look)
    # The layer's maps alone are a blur at arm's length.
    grain = Node("TexNoise", attribute(POSITION)["Vector"], named={"Scale": 14, "Detail": 4, "Roughness": 0.8})[0]
    tone = attribute(TINT, "INSTANCER")["Fac"].scaled(0.3, 0.85)
    colour = rock["Color"] * attribute(COLOUR)["Color"] / ROCK * tone * grain.scaled(1.6, 0.2)
    ground = attribute(GROUND_COLOUR, "INSTANCER")["Vector"]
    buried, _, _ = Node("TexCoord")["UV"]
    is_mound = buried > 0.99 * SOIL_U
    stain = ramp(math("MAXIMUM", buried, 0) * grain.scaled(9, -3.5), 0.2, 0.8) * 0.7
    soil = math("MAXIMUM", stain, is_mound) * (ground.dot((1, 1, 1)) > 0)
    colour = mix(colour, ground * grain.scaled(1.2, 0.45) * mix(0.65, 1, is_mound), soil)
    normal = mix(rock["Normal"], Node("NewGeometry")["Normal"], is_mound)
    bump = Node(
        "Bump", named={"Height": grain, "Distance": 0.03, "Strength": mix(0.6, 0.3, is_mound), "Normal": normal}
    )
    sockets: dict[str, Value] = {"Base Color": colour, "Roughness": mix(rock["Roughness"], 1, soil), "Normal": bump[0]}
    Node("OutputMaterial", in_haze(haze, Node("BsdfPrincipled", named=sockets | {"Specular IOR Level": 0.15})[0]))


def calcite_nodes() -> None:
    """Water runs down a dripstone, so its stains, its gloss and its finest ribs are all drawn out along Z."""
    position, tint = attribute(POSITION)["Vector"], attribute(TINT, "INSTANCER")["Fac"]
    runs = Node("TexNoise", position * (1, 1, 0.07), named={"Scale": 15, "Detail": 3, "Roughness": 0.65})[0]
    crust = Node("TexNoise", position * (1, 1, 1.6), named={"Scale": 16, "Detail": 3, "Roughness": 0.65})[0]
    stain = ramp(tint.scaled(0.14, runs), 0.56, 0.76)
    tone = math("FRACT", tint * 17.3).scaled(0.3, crust.scaled(0.6, 0.55))
    colour = attribute(COLOUR)["Color"] * mix((1, 1, 1), _IRON_STAIN, stain) * tone
    bump = Node("Bump", named={"Height": crust.scaled(0.5, runs), "Distance": 0.035, "Strength": 0.7})
    sockets: dict[str, Value] = {"Base Color": colour, "Roughness": mix(0.42, 0.22, stain), "Normal": bump[0]}
    Node("OutputMaterial", Node("BsdfPrincipled", named=sockets)[0])
