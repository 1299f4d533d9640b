"""Finding, adding and removing water as the interface does."""

import numpy as np

from ...core.base.arrays import Array
from ...core.base.coordinates import as_map_point
from ...core.base.steps import Steps, on_thread
from ...core.base.units import PALETTE_SIZE
from ...core.field.ramps import has_range
from ...core.field.water.waters import RiverNetwork
from ...core.settings.biomes import MOST_RULES, BiomeRule
from ...core.settings.rivers import bed_rules
from ...core.water.hollows import Hollow
from ...core.water.network import asked_network, lake_at, usual_region, with_lake, with_network, without_water_at
from ..common import change_tracking
from ..common.linking import check_editable
from ..materials.preset_layers import built_in_number
from ..properties import generate
from ..runtime.live_terrain import LiveTerrain


def finding_water(live: LiveTerrain, middle: tuple[float, float], waits: bool) -> Steps[None]:
    """`middle` is that of the square to search, on ground that has no bounds of its own. The beds get layers.

    Unless it `waits` for the search, which needs the drainage to be solved, that is left to the tracker.
    """
    state = live.state
    field = state.stored
    region = usual_region(field.landscape, middle)
    field.check_reach("The region", np.reshape(region, (2, 2)))
    check_editable(state.object)
    if waits:
        network = yield from on_thread("rivers", lambda: asked_network(field, region))
    else:
        # A network with no key is never current, so the tracker searches. The old water shows meanwhile.
        before = field.waters.network
        network = RiverNetwork("", region, True, field.waters.rivers, before.lakes if before else ())
    state.store(with_network(state.stored, network))
    terrain = state.object
    rules = terrain.karst.landscape.biomes.rules
    has_room = len(rules) + 2 <= MOST_RULES and len(terrain.karst.palette.layers) + 2 <= PALETTE_SIZE
    if has_room and not any(has_range(rule, "gravel", "mud") for rule in field.landscape.biomes.all_rules):
        for values in bed_rules(built_in_number(terrain, "gravel"), built_in_number(terrain, "dirt")):
            generate.write_settings(rules.add(), BiomeRule().replace(**values))
    change_tracking.settings_changed(terrain)


def clear_water(live: LiveTerrain) -> None:
    """Added lakes and drawn rivers stay."""
    state = live.state
    state.store(with_network(state.stored, None))
    state.object.karst.landscape.rivers.automatic = False


def remove_water(live: LiveTerrain, point: tuple[float, float], reach: float) -> None:
    field, place = live.current_field(), as_map_point("location", point)
    field.check_reach("The location", place)
    live.state.store(without_water_at(field, place, reach))


class LakeDrag:
    """A lake that is shown, but not stored, while its level is dragged."""

    def __init__(self, live: LiveTerrain, place: Array) -> None:
        self._state = live.state
        check_editable(self._state.object)
        field = live.current_field()
        there = lake_at(field, place)
        self.lake = there[1] if there else Hollow(field, place).lake()
        self.is_brimful = not there
        self.place = place if self.is_brimful else np.array(self.lake.bottom[:2])
        self._first = self.lake
        self._asked = self.lake.level
        # From its deepest point, it can be lowered until the clicked one is dry.
        self._hollow = Hollow(field, np.array(self.lake.bottom))
        self._show()

    def raise_by(self, metres: float) -> None:
        """From its first level. It stops where it would spill, or run dry."""
        level = max(self._first.level + metres, self._hollow.floor + 1)
        if level == self._asked:
            return
        self._asked = level
        lake = self._hollow.up_to(level)
        if lake is None and level > self.lake.level:
            held = filter(None, (self.lake, self._first, self._hollow.brimful))
            lake = max((each for each in held if each.level <= level), key=lambda each: each.level)
        if lake is not None and lake is not self.lake:
            self.lake, self.is_brimful, self.place = lake, False, np.array(lake.bottom[:2])
            self._show()

    def finish(self) -> None:
        self._state.store(with_lake(self._state.stored, self.lake))

    def abandon(self) -> None:
        self._state.unfinished = None

    def _show(self) -> None:
        self._state.unfinished = with_lake(self._state.stored, self.lake)
