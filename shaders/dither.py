"""The screen-space Bayer clip behind every fade.

It reads three properties of the object. Without them, the object is solid.
"""

from typing import Any

from .graph.library import find_group, is_group, shared_group, trees_within
from .graph.nodes import Node, attribute, math, outputs, ramp

WINDOW = "karst_fade"  # the shares of the pattern that are cut from its bottom and from its top
EDGE = "karst_edge"  # the viewer's x and y from the object, and the view distance
SCREEN = "karst_screen"  # the viewport's width and height, and the width of the dissolve in metres
CURVE_NODE = "Edge Curve"
_NAME = "Karst Dither Clip"
_LEVELS = 3
# Where two meshes coincide, EEVEE shades both, and one with no alpha at all comes out black.
_ALPHA_FLOOR = 1e-4


@shared_group(_NAME)
def dither_clip() -> None:
    """Alpha that fades chunks in and out, and dissolves the edge of the view distance"""
    coordinates = Node("TexCoord")
    screen = attribute(SCREEN, "OBJECT")["Vector"]
    # The small offset keeps a size that is slightly wrong from landing on the borders of pixels.
    pixel = math("FLOOR", coordinates["Window"].scaled(screen, 0.0137))
    threshold: Any = 0.5 / 4**_LEVELS
    for level in range(_LEVELS):
        x, y, _ = math("MODULO", math("FLOOR", pixel / 2**level), 2)
        threshold = abs(x - y).scaled(2, y).scaled(1 / 4 ** (level + 1), threshold)
    bottom, top, _ = attribute(WINDOW, "OBJECT")["Vector"]
    edge = attribute(EDGE, "OBJECT")["Vector"]
    (_, _, band), (_, _, reach) = screen, edge
    away = math("LENGTH", (coordinates["Object"] - edge) * (1, 1, 0))
    opacity = Node("FloatCurve", 1, ramp(reach - away, 0, band), name=CURVE_NODE, label=CURVE_NODE)[0]
    within = math("MAXIMUM", threshold < opacity, band < 1e-6)
    drawn = (threshold > bottom) * (threshold < 1 - top) * within
    # Dithered shadows band, so everything casts a whole one.
    outputs({"Alpha": math("MAXIMUM", math("MAXIMUM", drawn, Node("LightPath")["Is Shadow Ray"]), _ALPHA_FLOOR)})


def can_fade(material: Any) -> bool:
    return bool(material.node_tree) and any(is_group(tree, _NAME) for tree in trees_within(material.node_tree))


def existing_clip() -> Any:
    return find_group(_NAME)
