"""Reading the normals and weights of far ground from its maps. `core/far_maps/format.py` gives their layout."""

from typing import Any

from ..core.far_maps.format import BLEND_FROM, HEIGHT_STEPS, LEVEL_NORMAL, PLANES, SLOTS, FarMaps
from .graph.library import shared_group
from .graph.nodes import Node, Socket, attribute, inputs, knob, math, mix, outputs, ramp, vector, vector_knob

# Of an object: a circle within which an edit has outdated the maps, as x, y and 1 + its radius. 0 for no maps at all.
MAPPED = "karst_mapped"
MAPPED_INPUTS: dict[str, Any] = {"Share": 0.0}
MAPPED_INPUTS |= {f"{name} {at}": (0, 0, 0) for name in ("Weights", "Layers") for at in range(3)}
_INPUTS = {"Position": (0, 0, 0), "Normal": (0, 0, 1)}
_PERIOD = (1 << 16) / HEIGHT_STEPS  # texels
_MOST_SHARE = 0.98  # a material may lack the layer that the maps have, and some weight must be left


class _Image:
    def __init__(self, image: Any, column: Socket) -> None:
        self._image, self._column = image, column
        self.eye, self._corner, self._size = vector_knob("Eye"), vector_knob("Corner"), vector_knob("Size")

    def place(self, ring: Socket) -> tuple[Socket, Socket]:
        """The coordinates in the first plane, and whether the image has them."""
        stride = math("POWER", 2, ring)
        texel = self._column / stride - math("FLOOR", self.eye / stride) - self._corner
        x, y, _ = (texel + 0.5) / self._size
        _, _, levels = self._size
        is_inside = (math("MAXIMUM", abs(x - 0.5), abs(y - 0.5)) < 0.499) * (ring < levels - 0.5)
        return vector(x / PLANES, 1 - (y + ring) / levels), is_inside

    def read(self, place: Socket, plane: int, interpolation: str = "Linear") -> Node:
        shifted = place + (plane / PLANES, 0, 0) if plane else place
        return Node("TexImage", shifted, image=self._image, interpolation=interpolation, extension="EXTEND")


def _depth_below(image: _Image, ring: Socket, z: Socket) -> Socket:
    """How far a point is from the mapped height, in voxels. Bytes of a height cannot be filtered."""
    low, high, _ = image.read(image.place(ring)[0], 0, "Closest")["Color"]
    stride = math("POWER", 2, ring)
    height = high.scaled(256, low) * (255 / HEIGHT_STEPS)
    return abs(math("WRAP", z / stride - height, _PERIOD / 2, -_PERIOD / 2)) * stride


def unmapped_nodes(picture: Any) -> None:
    """What stands in for `far_map_nodes`, which is slow to build, until there are maps."""
    _, normal = inputs(_INPUTS)
    Node("TexImage", image=picture)
    outputs({"Normal": normal} | MAPPED_INPUTS)


def far_map_nodes(picture: Any) -> None:
    position, normal = inputs(_INPUTS)
    column = position / knob("Voxel Size")
    image = _Image(picture, column)
    distance = math("DISTANCE", column, image.eye)
    level = math("MAXIMUM", math("LOGARITHM", distance / knob("Radius"), 2) + 1, 0)
    ring = math("FLOOR", level)
    between = ring + ramp(level - ring, BLEND_FROM, 1)
    # One read takes the even rings and one the odd. Each jumps only where its weight is 0, so there is no seam.
    sides = []
    for parity in 0, 1:
        own = math("FLOOR", (level + (1 - parity - BLEND_FROM / 2)) / 2).scaled(2, parity)
        place, is_inside = image.place(own)
        first, second, third = (image.read(place, plane) for plane in range(PLANES))
        weight = math("MAXIMUM", 1 - abs(between - own), 0) * is_inside * first["Color"].dot((0, 0, 1))
        sides.append((weight, second["Color"], third["Color"], vector(first["Alpha"], second["Alpha"], third["Alpha"])))
    (even_weight, *even), (odd_weight, *odd) = sides
    coverage = even_weight + odd_weight
    towards_odd = odd_weight / coverage
    *weights, alphas = (mix(a, b, towards_odd) for a, b in zip(even, odd, strict=True))
    _, x, y = alphas.scaled(255 / 127, -LEVEL_NORMAL / 127)
    up = math("SQRT", math("MAXIMUM", 1 - x * x - y * y, 0.005))
    # Caves, overhangs and what was dug or built lie off the mapped surface by more than a mesh's error.
    reach = knob("Finest Reach")
    cell = distance * 2 / reach  # at most
    off_surface = _depth_below(image, ring, column.dot((0, 0, 1))) * up / cell
    share = coverage * ramp(off_surface, 1.1, 0.6) * ramp(normal.dot((0, 0, 1)), -0.05, 0.1)
    share *= ramp(distance / reach, 0.6, 0.95)
    outdated = attribute(MAPPED, "OBJECT")["Vector"]
    _, _, radius = outdated
    share *= (radius > 0.5) * (math("LENGTH", (position - outdated) * (1, 1, 0)) > radius - 1.001)
    results = {"Normal": mix(normal, vector(x, y, up), share).unit(), "Share": share}
    results |= {f"Weights {at}": each for at, each in enumerate((*weights, alphas))}
    outputs(results | {f"Layers {at}": vector_knob(f"Layers {at}") for at in range(3)})


@shared_group(".Karst Mapped Weight")
def mapped_weight() -> None:
    """The weight of a layer, from the far maps if they hold it"""
    weight, number, share, *rest = inputs({"Weight": 0.0, "Number": 0.0} | MAPPED_INPUTS)
    slots = [math("MAXIMUM", 1 - abs(layers - number), 0) for layers in rest[3:]]
    mapped = slots[0].scaled(rest[0], slots[1].scaled(rest[1], slots[2] * rest[2])).dot((1, 1, 1))
    is_mapped = (slots[0] + slots[1] + slots[2]).dot((_MOST_SHARE,) * 3)
    outputs({"Weight": mix(weight, mapped, share * is_mapped)})


def far_map_knobs(maps: FarMaps) -> dict[str, float]:
    rings, window = maps.rings, maps.window
    layers = [*maps.layers, *[-1] * (SLOTS + 2 - len(maps.layers))]
    threes: dict[str, tuple[float, ...]] = {"Eye": rings.eye}
    threes |= {"Corner": (window.x, window.y, 0), "Size": (window.width, window.height, rings.levels)}
    threes |= {f"Layers {at}": tuple(layers[3 * at : 3 * at + 3]) for at in range(3)}
    knobs = {f"{name} {at}": float(value) for name, values in threes.items() for at, value in enumerate(values)}
    return knobs | {"Voxel Size": rings.voxel_size, "Radius": rings.radius, "Finest Reach": rings.finest_reach}
