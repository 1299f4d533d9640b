"""The brush settings.

They live on the window manager, so that undoing a stroke does not undo a change of radius.
`brush_storage` keeps them with the file.
"""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ...core.heightmaps.stamps.names import STAMPS
from ...core.settings.brush import BRUSH_KINDS, MAX_SURFACE_RADIUS, PAINT_KINDS, SCATTER_BRUSH, VOLUME_KINDS, Brush
from ...scene.properties import generate
from ..tool_choice import tool_in_hand

if TYPE_CHECKING:
    pass

FAMILIES = "volume", "surface", "paint", SCATTER_BRUSH
INVERSES = {"dig": "build", "build": "dig", "raise": "lower", "lower": "raise", "paint": "erase", "erase": "paint"}
SMOOTHERS = {"volume": "smooth", "surface": "soften"}  # what Shift makes of each family
BUILDING_KINDS = "raise", "lower"  # these can go on while they are held
PLACED_KINDS = "ramp", "stamp"  # these are placed, not dragged out: each move replaces the last
STAMP_SHAPES = [
    *((name, stamp.label, stamp.tip) for name, stamp in STAMPS.items()),
    ("image", "Image", "A height image of your own"),
]
OWN_SETTINGS = "radius", "strength"  # each tool has its own, and shares the rest with its family
# The settings that each family starts with, and the greatest radius that its slider reaches.
_STARTS = {
    "volume": (Brush(radius=6, rock=True, flat_floor=True, relief="rock", size=0.6), 64),
    "surface": (Brush(radius=60, strength=0.5), MAX_SURFACE_RADIUS),
    "paint": (Brush(radius=12), MAX_SURFACE_RADIUS),
    SCATTER_BRUSH: (Brush(radius=25), MAX_SURFACE_RADIUS),
}


def family_of(kind: str) -> str:
    if kind == SCATTER_BRUSH:
        return kind
    return "volume" if kind in VOLUME_KINDS else "paint" if kind in PAINT_KINDS else "surface"


def kinds_in(family: str) -> list[str]:
    return [kind for kind in BRUSH_KINDS if family_of(kind) == family]


def _own_property(name: str, defaults: Brush, soft_radius: float, **options: Any) -> Any:
    limits: dict[str, Any] = {"soft_max": soft_radius} if name == "radius" else {}
    return generate.property_of(getattr(defaults, name), Brush.spec_of(name), **limits, **options)


def _leading_kind(family: str) -> str:
    """The tool in hand if it is of the family, or else the family's first."""
    kinds, in_hand = kinds_in(family), tool_in_hand(bpy.context)
    return in_hand if in_hand in kinds else kinds[0]


def _for_every_tool(family: str, name: str) -> dict[str, Any]:
    """A family's radius or strength reads as its leading tool's, and sets that of all its tools."""

    def read(group: Any) -> float:
        return getattr(getattr(group.id_data.karst.tools, _leading_kind(family)), name)

    def write(group: Any, value: float) -> None:
        for kind in kinds_in(family):
            setattr(getattr(group.id_data.karst.tools, kind), name, value)

    return {"get": read, "set": write}


def _group(name: str, annotations: dict[str, Any]) -> type:
    return type(name, (bpy.types.PropertyGroup,), {"__annotations__": annotations})


def _family_group(family: str) -> type:
    defaults, soft_radius = _STARTS[family]
    annotations = generate.properties_of(defaults, None, [])
    del annotations["kind"], annotations["material"]
    annotations |= {
        name: _own_property(name, defaults, soft_radius, **_for_every_tool(family, name)) for name in OWN_SETTINGS
    }
    return _group(f"Karst{family.title()}Brush", annotations)


def _tool_group(family: str) -> type:
    return _group(f"Karst{family.title()}Tool", {name: _own_property(name, *_STARTS[family]) for name in OWN_SETTINGS})


_Volume, _Surface, _Paint, _Scatter = map(_family_group, FAMILIES)
_TOOL_GROUPS = {family: _tool_group(family) for family in FAMILIES}
_Tools = _group("KarstTools", {kind: PointerProperty(type=_TOOL_GROUPS[family_of(kind)]) for kind in BRUSH_KINDS})


def full_stamp_height(shared: Any) -> float:
    """At full strength. A generated stamp has its natural height at the strength that the tool starts with."""
    stamp = STAMPS.get(shared.stamp_shape)
    proportion = stamp.proportion / _STARTS["surface"][0].strength if stamp else 0.5
    return proportion * shared.tools.stamp.radius * shared.stamp_stretch


def _stamp_height(shared: Any) -> float:
    return full_stamp_height(shared) * shared.tools.stamp.strength


def _set_stamp_height(shared: Any, height: float) -> None:
    if shared.tools.stamp.strength == 0:
        shared.tools.stamp.property_unset("strength")
    shared.stamp_stretch *= height / _stamp_height(shared)


def _stamp_the_image(shared: Any, _context: Any) -> None:
    if shared.stamp:
        shared.stamp_shape = "image"


class KarstBrushes(bpy.types.PropertyGroup):
    volume: PointerProperty(type=_Volume)
    surface: PointerProperty(type=_Surface)
    paint: PointerProperty(type=_Paint)
    scatter: PointerProperty(type=_Scatter)
    tools: PointerProperty(type=_Tools)
    density_share: FloatProperty(
        name="Density",
        description="The density to paint, against the rule's own",
        default=100,
        min=0,
        soft_max=400,
        max=10_000,
        precision=0,
        subtype="PERCENTAGE",
    )
    all_trees: BoolProperty(
        name="All Trees",
        description="Ctrl and Shift act on every kind of tree, as well as the chosen rule",
        default=True,
    )
    pressure: BoolProperty(name="Pressure", description="Let a pen's pressure scale the strength", default=True)
    steady: BoolProperty(
        name="Steady", description="Pull the brush along on a line behind the mouse, for smooth curves"
    )
    steady_length: IntProperty(
        name="Length",
        description="How far the brush trails behind the mouse",
        default=50,
        min=5,
        max=300,
        subtype="PIXEL",
    )
    build_up: BoolProperty(
        name="Build Up", description="Go on raising or lowering while the brush is held still", default=True
    )
    build_with_layer: BoolProperty(
        name="With Layer", description="Make what is built of the chosen layer, not of the biomes"
    )
    erase_all: BoolProperty(name="All Layers", description="Erase every layer, not just the chosen one", default=True)
    fixed_height: BoolProperty(
        name="Fixed Height", description="Level to this height, not to where the stroke starts. Ctrl-click picks it"
    )
    height: FloatProperty(name="Height", description="The height to level to", unit="LENGTH")
    plane: EnumProperty(
        name="Plane",
        description="What to flatten to",
        items=[
            ("surface", "Any Tilt", "The ground's plane where the stroke starts"),
            ("level", "Horizontal", "A horizontal plane"),
        ],
    )
    stamp: StringProperty(
        name="Image",
        description="The height image to stamp",
        subtype="FILE_PATH",
        options={"PATH_SUPPORTS_BLEND_RELATIVE"},
        update=_stamp_the_image,
    )
    # After `stamp`, so that a file's own choice is loaded after the one that its path makes.
    stamp_shape: EnumProperty(name="Stamp", description="What a click adds to the land", items=STAMP_SHAPES)
    stamp_stretch: FloatProperty(
        name="Stretch", description="The stamp's height, against its natural height", default=1, min=1e-6
    )
    stamp_height: FloatProperty(
        name="Height",
        description="How high the stamp is, or how deep. It keeps its proportions when the radius changes",
        min=0.01,
        max=12_000,
        step=100,
        precision=3,
        unit="LENGTH",
        options={"SKIP_SAVE"},
        get=_stamp_height,
        set=_set_stamp_height,
    )
    random_turn: BoolProperty(name="Random Turn", description="Turn each stamp by chance, so that no two look alike")


def brush_settings(context: Any, kind: str) -> Any:
    return getattr(context.window_manager.karst, family_of(kind))


def tool_settings(context: Any, kind: str) -> Any:
    """Its radius and strength."""
    return getattr(context.window_manager.karst.tools, kind)


def uses_layer(shared: Any, kind: str) -> bool:
    return {"paint": True, "build": shared.build_with_layer, "erase": not shared.erase_all}.get(kind, False)


CLASSES = (
    _Volume,
    _Surface,
    _Paint,
    _Scatter,
    *_TOOL_GROUPS.values(),
    _Tools,
    KarstBrushes,
)
