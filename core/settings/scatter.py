"""The settings that say what stands on the ground. This module loads no kernel."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from ..base.checks import Spec, checked, checked_choice, checked_flag
from ..base.errors import KarstError, brief
from ..base.units import PALETTE_SIZE
from .biomes import Limits
from .declaration import SEEDS, Off, Settings, checked_list, setting
from .scatter_kinds import OWN_SOURCE, SCATTER_KINDS, TREES

MOST_SCATTER_RULES = 64
MOST_DENSITY = 40_000.0
DENSITY = Spec("Density", "Instances on each hectare, which is 100 m by 100 m", 0, MOST_DENSITY, "a hectare")
SURFACES = "ground", "floor", "ceiling", "wall"
NO_NUMBER = -1
FORMS = OBJECT, MEMBERS, WHOLE = "object", "members", "whole"  # an object; any object of a collection; or all of them
UNDECLARED = "layers", "name", "number", "source_name", "source_form", "from_preset"  # a rule's other fields
LAYER_NUMBERS = Spec("Layer", "", 0, PALETTE_SIZE - 1)
_NUMBERS = Spec("Number", "", NO_NUMBER, MOST_SCATTER_RULES - 1)


class _ByKind(float):
    """Marks a default that gives way to that of the rule's kind."""


class _SurfaceByKind(str):
    """The same, for text."""


def _by_kind(default: float, *spec: Any, **options: Any) -> float:
    return setting(_ByKind(default), *spec, **options)


@dataclass(frozen=True)
class _Placing(Settings):
    source: str = setting("pine", "Source", "What is scattered", choices=tuple(SCATTER_KINDS))
    density: float = _by_kind(200, *DENSITY)
    clumping: float = setting(0.0, "Clumping", "Gathers the instances into clumps, and keeps their number", 0, 1)
    clump_size: float = setting(40.0, "Clump Size", "Width of the clumps", 2, 10_000, "m")
    surface: str = setting(
        _SurfaceByKind("ground"),
        "Surface",
        "Open ground, the floors or ceilings of caves, or walls and cliffs",
        choices=SURFACES,
    )
    scale_min: float = _by_kind(0.7, "Scale Min", "The smallest instance", 0.01, 100)
    scale_max: float = _by_kind(1.25, "Scale Max", "The largest instance", 0.01, 100)
    turn_min: float = setting(0.0, "Turn Min", "Least turn about its own axis, in degrees", -360, 360, "°")
    turn_max: float = setting(360.0, "Turn Max", "Most turn about its own axis, in degrees", -360, 360, "°")
    tilt_min: float = setting(0.0, "Tilt Min", "Least lean, in any direction, in degrees", 0, 180, "°")
    tilt_max: float = _by_kind(3, "Tilt Max", "Most lean, in any direction, in degrees", 0, 180, "°")
    align: float = _by_kind(0, "Align", "0 stands upright, and 1 stands square to the surface", 0, 1)
    sink: float = setting(0.0, "Sink", "How far an instance of scale 1 is pushed into the ground", -100, 100, "m")
    view_distance: float = _by_kind(3600, "Shown Within", "How far from the viewer instances show", 1, 20_000, "m")
    trunk: float = _by_kind(
        0.4, "Trunk Radius", "Rules with thinner trunks keep out of this", 0, 20, "m", off=Off(0, "None", 0.4)
    )
    crown: float = _by_kind(
        0, "Crown Radius", "How much far ground each instance darkens", 0, 50, "m", off=Off(0, "None", 3)
    )
    clearing: float = setting(
        0.0, "Clearing", "Radius of a clearing around the origin, for a view", 0, 100_000, "m", off=Off(0, "None", 100)
    )
    wading: float = setting(0.0, "Water Depth", "The deepest water that it stands in", 0, 12_000, "m")
    on_roads: bool = setting(False, "On Roads and Pads", "Let it stand on roads, and on shapes that set the height")
    in_pits: bool = setting(False, "On Dug Ground", "Let it stand on open ground that has been dug out")
    seed: int = setting(0, "Variant", "Another number puts the instances elsewhere", *SEEDS)
    enabled: bool = setting(True, "Enabled", "Scatter this rule's instances")


@dataclass(frozen=True)
class ScatterRule(Limits, _Placing):  # the fields of the last base come first
    """What stands where. With no limits, it covers all dry open ground evenly."""

    layers: tuple[int, ...] = ()  # of the palette, that it stands on; none means any
    name: str = ""
    # These are kept by the world. Painted density belongs to a number, so it follows its rule along the list.
    number: int = dataclasses.field(default=NO_NUMBER, compare=False, repr=False)
    from_preset: bool = dataclasses.field(default=False, compare=False, repr=False)  # and unchanged since
    source_name: str = dataclasses.field(default="", compare=False, repr=False)  # of the user's object or collection
    source_form: str = dataclasses.field(default=OBJECT, compare=False, repr=False)

    def __post_init__(self) -> None:
        kind = SCATTER_KINDS[checked_choice("source", self.source, tuple(SCATTER_KINDS))]
        usual = kind._replace(crown=kind.crown * (self.source in TREES))
        for name, value in usual._asdict().items():
            if isinstance(getattr(self, name, None), _ByKind | _SurfaceByKind):
                object.__setattr__(self, name, value)
        super().__post_init__()
        for name in "name", "source_name":
            if not isinstance(getattr(self, name), str):
                raise KarstError(f"{name} is {brief(getattr(self, name))}; it must be text.")
        checked_choice("source_form", self.source_form, FORMS)
        if not isinstance(self.layers, Iterable):
            raise KarstError(f"layers is {brief(self.layers)}; it must be a list of palette layers.")
        layers = {checked("A layer", layer, 0, LAYER_NUMBERS) for layer in self.layers}
        object.__setattr__(self, "layers", tuple(sorted(layers)))
        object.__setattr__(self, "number", checked("number", self.number, 0, _NUMBERS))
        object.__setattr__(self, "from_preset", checked_flag("from_preset", self.from_preset))

    @classmethod
    def _defaults_for(cls, values: Mapping[Any, Any]) -> Self:
        return cls(values.get("source", "pine"))

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {name: getattr(self, name) for name in UNDECLARED}


def numbered(rules: Any, before: Sequence[ScatterRule] = ()) -> tuple[ScatterRule, ...]:
    """Checked rules, each with a number of its own. A new rule takes that of one of its kind that it replaces."""
    result = list(checked_list("scatter_rules", rules, ScatterRule, MOST_SCATTER_RULES))
    numbers = _numbers_kept(result, before)
    unused = sorted(
        set(range(MOST_SCATTER_RULES)) - set(numbers.values()), key=[old.number for old in before].__contains__
    )
    olds = {old.number: old for old in before}
    for index, rule in enumerate(result):
        number = numbers[index] if index in numbers else unused.pop(0)
        is_changed = index in numbers and olds.get(number, rule) != rule
        if number != rule.number or (is_changed and rule.from_preset):
            result[index] = rule.replace(number=number, from_preset=rule.from_preset and not is_changed)
    return tuple(result)


def _has_same_source(rule: ScatterRule, old: ScatterRule) -> bool:
    if rule.source != old.source:
        return False
    return rule.source != OWN_SOURCE or (rule.source_name or rule.name) in (old.source_name, old.name)


def _numbers_kept(rules: Sequence[ScatterRule], before: Sequence[ScatterRule]) -> dict[int, int]:
    """Map each rule's index to the number that it keeps: that of the earlier rule most like it, or its own if free."""
    likenesses: tuple[Callable[[ScatterRule, ScatterRule], bool], ...] = (
        lambda rule, old: rule.number == old.number and rule == old,
        lambda rule, old: rule.number == old.number and _has_same_source(rule, old),
        lambda rule, old: rule == old and _has_same_source(rule, old),
        lambda rule, old: rule.number == old.number and rule.name == old.name,
        _has_same_source,
    )
    numbers: dict[int, int] = {}
    for is_like, (index, rule), old in itertools.product(likenesses, list(enumerate(rules)), before):
        if index not in numbers and old.number not in numbers.values() and is_like(rule, old):
            numbers[index] = old.number
    taken = {NO_NUMBER, *(old.number for old in before)}
    for index, rule in enumerate(rules):
        if index not in numbers and rule.number not in taken:
            numbers[index] = rule.number
            taken.add(rule.number)
    return numbers


@dataclass(frozen=True)
class ScatterSettings(Settings):
    viewport_instances: int = setting(
        70_000, "Plants Shown", "Most instances in the viewport. Far ones are thinned first", 0, 5_000_000
    )
    render_instances: int = setting(400_000, "Most Plants", "Most instances in a render", 0, 5_000_000)
    wind: bool = setting(False, "Wind", "Let the built-in plants sway as the animation plays")
