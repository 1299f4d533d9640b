"""The surfaces of the sea, and of rivers and lakes."""

import math as arithmetic
from typing import Any

from .blending import DEEP_WATER, FOAM
from .graph.nodes import Node, Socket, attribute, call, math, mix, ramp, vector
from .haze import Veil
from .mottle import value_noise

LOOK, FLOW = "karst_water", "karst_flow"  # attributes of rivers and lakes: see `Sheet`
_ABSORPTION = (-1.1, -0.5, -0.55)  # for each metre of depth, down and up again
_SHALLOW, _DEEP = (0.035, 0.1, 0.085), (0.006, 0.04, 0.06)
_WAVE_SLOPE = 0.2


def _seconds() -> Socket:
    """The time on the timeline. An attribute of the scene needs no driver, so it works without the add-on."""
    frame, part, rate, base = (
        attribute(name, "VIEW_LAYER")["Fac"]
        for name in ("frame_current", "frame_subframe", "render.fps", "render.fps_base")
    )
    return (frame + part) * base / math("MAXIMUM", rate, 1)


def _noise(place: Socket, detail: float, roughness: float = 0.6) -> Node:
    return Node("TexNoise", place, named={"Scale": 1, "Detail": detail, "Roughness": roughness})


def _with_reflection(under: Socket, ripples: Socket, roughness: float, veil: Veil) -> Socket:
    normal = ripples.scaled((1, 1, 0), Node("NewGeometry")["Normal"]).unit()
    gloss = Node("BsdfAnisotropic", named={"Color": 1, "Roughness": roughness, "Normal": normal})
    return Node("MixShader", math("MINIMUM", Node("Fresnel", 1.33, normal)[0], 0.5), under, veil.over(gloss[0]))[0]


def sea_nodes(haze: Any) -> None:
    """The ground's own material darkens with the depth of the sea."""
    veil = Veil(haze)
    place = Node("NewGeometry")["Position"].scaled((0.25, 0.4, 0.3), _seconds() * (0.1, 0.2, 0.25))
    clear = veil.clear((0.85, 0.97, 1.0))
    # The sea bed ends at the view distance, two thirds of the way out, so the water turns opaque before that.
    rim = ramp(math("LENGTH", Node("TexCoord")["Object"]), 0.4, 0.62)
    under = Node("MixShader", rim, clear, veil.over(Node("BsdfDiffuse", DEEP_WATER)[0]))[0]
    # From afar, one sees the sides of waves that face one, and they mirror less. Gusts make some waters rougher.
    geometry = Node("NewGeometry")
    gusts = call(value_noise(), geometry["Position"] * (1 / 900, 1 / 350, 0))[0].dot((0.5, 0, 0))
    gusts += call(value_noise(), geometry["Position"] * (1 / 170, 1 / 80, 0))[0].dot((0, 0.3, 0))
    lean = (gusts + 1) * ramp(Node("LightPath")["Ray Length"], 60, 900) * _WAVE_SLOPE
    ripples = geometry["Incoming"].scaled(lean, (_noise(place, 3)["Color"] - 0.5) * 0.3)
    Node("OutputMaterial", _with_reflection(under, ripples, 0.12, veil))


def inland_nodes(haze: Any) -> None:
    veil = Veil(haze)
    depth, shown, steepness = attribute(LOOK)["Vector"]
    along, across, speed = attribute(FLOW)["Vector"]
    seconds = _seconds()
    place = vector(along - speed * seconds, across, seconds * 0.25)
    depth = math("MAXIMUM", depth, 0)
    ripples = (_noise(place * (0.9, 1.3, 1), 3)["Color"] - 0.5) * steepness.scaled(0.7, speed.scaled(0.2, 0.13))
    clear = veil.clear(math("POWER", (arithmetic.e,) * 3, depth * _ABSORPTION))
    murk = Node("BsdfDiffuse", mix(_SHALLOW, _DEEP, ramp(depth, 0.5, 6)))
    under = Node("MixShader", 1 - math("EXPONENT", depth * -0.45), clear, veil.over(murk[0]))[0]
    surface = _with_reflection(under, ripples, 0.07, veil)
    # Foam shows where the noise falls below its cover.
    cover = math("MAXIMUM", steepness * 0.85, ramp(depth, 0.4, 0.05) * speed.scaled(0.1, 0.24))
    bubbles = _noise(place * (1.1, 1.5, 2), 5, 0.72)["Fac"]
    foam = ramp(cover.scaled(0.48, 0.27) - bubbles, 0, 0.14) * ramp(cover, 0, 0.15)
    surface = Node("MixShader", foam, surface, veil.over(Node("BsdfDiffuse", FOAM)[0]))[0]
    edge = Node("MixShader", shown * ramp(depth, 0, 0.12), Node("BsdfTransparent")[0], surface)
    Node("OutputMaterial", edge[0])
