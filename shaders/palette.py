"""The palette group, which blends a few layers for each pixel, and the material around it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .blending import SAMPLE_INPUTS
from .dither import dither_clip
from .facets import faceted, facets
from .far_maps import MAPPED_INPUTS, mapped_weight
from .graph import ordering
from .graph.nodes import Node, Socket, Value, call, inputs, knob, outputs, weighted
from .haze import in_haze
from .mottle import mottle_noise
from .parallax import march, parallax
from .triplanar import coordinates, triplanar

KNOBS = (
    "Blend Sharpness",
    "Height Blend",
    "Triplanar Sharpness",
    "Min Steps",
    "Parallax Distance",
    "Variation Scale",
    "Sea Level",
    "Wet Band",
    "Surf",
)


class Layer(NamedTuple):
    group: Any
    traits: Any
    bumpy: bool
    heights: Any  # the group of its height map, if parallax uses it
    bedding: Any = None  # the group that shades it by the beds, if it is the rock and they have colours
    has_facets: bool = False


class Parts(NamedTuple):
    """The other groups that a palette group calls. Without parallax, there are no `depth` and `sunk`."""

    knobs: Any
    blend: Any
    depth: Any
    sunk: Any
    far_maps: Any  # if the palette uses them
    photo: Any  # if the terrain has one


def knob_nodes() -> None:
    outputs({name: knob(name) for name in KNOBS})


def sunk_nodes(layers: Sequence[Layer]) -> None:
    """How far the blended heights lie below their top, from 0 to 1."""
    uv, drift, *shares = inputs(
        {"UV": (0, 0, 0), "Drift": (0, 0, 0)} | {f"Share {at}": 0.0 for at in range(len(layers))}
    )
    heights = [call(layer.heights, drift.scaled(call(layer.traits)["Variation"], uv))["Alpha"] for layer in layers]
    outputs({"Sunk": weighted([1 - height for height in heights], shares)})


def _sunken_position(traits: list[Node], place: Node, drift: Socket, knobs: Node, parts: Parts, steps: int) -> Socket:
    given = [each[name] for name in ("Weight", "Depth") for each in traits]
    depth, *shares = call(parts.depth, knobs["Blend Sharpness"], *given)
    rays = call(parallax(), *place, depth, 1, knobs["Min Steps"], steps, knobs["Parallax Distance"])
    travelled = march(rays, lambda uv: call(parts.sunk, uv, drift, *shares)[0], steps)
    return rays["Ray"].scaled(travelled, place["Position"])


def _noise(position: Socket, detail: float, roughness: float) -> Socket:
    return Node("TexNoise", position, named={"Scale": 1, "Detail": detail, "Roughness": roughness})["Color"] - 0.5


def broad_noise(position: Socket, knobs: Node) -> Socket:
    """Noise far larger than any map hides their tiling, and frays the borders that vertices draw."""
    return _noise(position * (1, 1, 1.8) / knobs["Variation Scale"], 6, 0.68)


def _after_sample(sample: Node, uvs: list[Socket]) -> list[Socket]:
    everything = (sample["Color"] + sample["U"] + sample["V"]).dot((1, 1, 1)) + sample["Height"] + sample["Roughness"]
    return [ordering.after(everything, uv) for uv in uvs]


def palette_nodes(layers: Sequence[Layer], parts: Parts, steps: int, planes: bool) -> None:
    place, knobs = call(coordinates()), call(parts.knobs)
    position, normal = place["Position"], place["Normal"]
    traits = [call(layer.traits) for layer in layers]
    mapped = call(parts.far_maps, position, normal) if parts.far_maps else None
    normal = mapped["Normal"] if mapped else normal
    broad = broad_noise(position, knobs)
    drift = _noise(position * 2 / knobs["Variation Scale"], 0, 0) * (knobs["Variation Scale"] * 0.22)
    shifted = _sunken_position(traits, place, drift, knobs, parts, steps) if parts.sunk else position
    mapping = list(call(triplanar(), shifted, normal, knobs["Triplanar Sharpness"])) if planes else [shifted] * 3
    fine = mottle_noise(position)
    facet = call(facets(), position, broad, fine) if any(layer.has_facets for layer in layers) else None
    given: list[Value] = [position, normal, mapping[3] if planes else (0, 0, 1), broad, fine]
    given += [knobs[name] for name in ("Blend Sharpness", "Height Blend", "Sea Level", "Wet Band", "Surf")]
    for layer, own in zip(layers, traits, strict=True):
        sample = call(layer.group, drift, *mapping)
        if ordering.IS_NEEDED:
            mapping[:3] = _after_sample(sample, mapping[:3])
        weight = own["Weight"]
        if mapped:
            weight = call(mapped_weight(), weight, own["Number"], *(mapped[name] for name in MAPPED_INPUTS))[0]
        given += [weight, own["Fray"], own["Mottle"]]
        values = {name: sample[name] for name in SAMPLE_INPUTS}
        if layer.bedding:
            values["Color"] *= call(layer.bedding, position, normal)["Shade"]
        if facet and layer.has_facets:
            values |= faceted(values, facet, own["Facets"])
        given += values.values()
    if parts.photo:
        given += call(parts.photo, position, fine, normal)
        for at in range(len(layers)):
            given += knob(f"Mean {at}", colour=True), knob(f"Tinted {at}")
    blended = call(parts.blend, *given)
    outputs({name: blended[name] for name in ("Base Color", "Roughness", "Normal")}, colours=["Base Color"])


def material_nodes(palette: Any, haze: Any) -> None:
    ground = call(palette)
    sockets: dict[str, Any] = {name: ground[name] for name in ("Base Color", "Roughness", "Normal")}
    surface = Node("BsdfPrincipled", named=sockets | {"Specular IOR Level": 0.15})
    clipped = Node("MixShader", call(dither_clip())[0], Node("BsdfTransparent")[0], in_haze(haze, surface[0]))
    Node("OutputMaterial", clipped[0])
