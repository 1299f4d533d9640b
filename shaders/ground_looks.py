"""The groups through which scattered rocks and grass follow the palette."""

from typing import Any

from .blending import broad_shade, mottled_shade
from .graph.nodes import Node, attribute, call, knob, mix, outputs, weighted
from .instancing import GROUND_COLOUR, PLACE
from .mottle import mottle_noise
from .palette import broad_noise
from .photo import DARKEST, recoloured
from .triplanar import coordinates, triplanar, whiteout

_ROCK_DETAIL = 4.0  # the rock layer is sized for cliffs, so its maps are this many times finer on loose rocks
LICHEN = 0.6  # what it multiplies a pale rock's colour by


def patch_nodes(traits: Any, knobs: Any, photo: Any = None) -> None:
    """What grass multiplies the mean albedo of its ground by."""
    place, layer = attribute(PLACE, "INSTANCER")["Vector"], call(traits)
    shade = broad_shade(broad_noise(place, call(knobs)), layer["Variation"])
    fine = mottle_noise(place)
    shade *= mottled_shade(fine * layer["Mottle"])
    if photo:
        colour, cover = call(photo, place, fine)
        ground = attribute(GROUND_COLOUR, "INSTANCER")["Vector"] + DARKEST
        shade = mix(shade, recoloured(ground * shade, ground, colour) / ground, cover * knob("Tinted 0"))
    outputs({"Shade": shade})


def rock_nodes(layer: Any, knobs: Any, planes: bool, has_lichen: bool) -> None:
    place, settings = attribute(PLACE, "INSTANCER")["Vector"], call(knobs)
    # No instance's attribute may move the maps: software renderers get its derivatives wrong, and take minutes.
    position, normal, _ = call(coordinates())
    *uvs, weights = call(triplanar(), position * _ROCK_DETAIL, normal, settings["Triplanar Sharpness"])
    if not planes:
        # The layer then reads only its last plane, which would smear a rock's sides.
        uvs[2] = weighted(uvs, [weight > 0.5 for weight in weights])
    sample = call(layer, (0, 0, 0), *uvs, weights)
    bumped = call(whiteout(), normal, weights, sample["U"], sample["V"])[0]
    colour = sample["Color"] * broad_shade(broad_noise(place, settings), sample["Variation"])
    if has_lichen:
        colour *= LICHEN
    results = {
        "Color": colour,
        "Roughness": sample["Roughness"],
        "Normal": Node("VectorTransform", bumped, vector_type="NORMAL", convert_from="OBJECT", convert_to="WORLD")[0],
    }
    outputs(results, colours=["Color"])
