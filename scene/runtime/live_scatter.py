"""A terrain's plants and rocks while it runs."""

from typing import Any

import bpy

from ...core.base.arrays import Array
from ...core.base.units import PALETTE_SIZE
from ...core.scatter.batch import Dressing
from ...core.settings.scatter import MOST_SCATTER_RULES
from ...core.settings.scatter_kinds import BUILT_IN, OWN_SOURCE
from ...core.settings.streaming import LodSettings
from ...core.streaming.scatter_stream import ScatterInputs, ScatterStream
from ...core.streaming.workers import Workers
from ...shaders import instancing
from ..display.models import Source
from ..display.scatter import ScatterDisplay
from ..materials.plants import ground_albedos
from ..properties.scatter import own_source, rule_problem
from ..storage.snapshot import TerrainSnapshot
from .warm_up import warm_up

_VIEWPORT_DETAIL = 0.5  # of the distances at which renders change their models


def _source_of(item: Any, number: int) -> tuple[int, Source]:
    """Rules of one built-in kind share a source. That of the user's has its rule's number."""
    if item.source != OWN_SOURCE:
        return MOST_SCATTER_RULES + BUILT_IN.index(item.source), Source(instancing.BUILT_IN, item.source)
    if item.object:
        return number, Source(instancing.OBJECT, item.object)
    return number, Source(instancing.WHOLE if item.whole_collection else instancing.MEMBERS, own_source(item))


class LiveScatter:
    def __init__(self, state: TerrainSnapshot, display: ScatterDisplay) -> None:
        self._state, self._display = state, display
        self.stream = ScatterStream(display)
        self._dressing = Dressing((), (), _VIEWPORT_DETAIL)
        self._seen: object = None

    @property
    def problems(self) -> list[str]:
        return [
            problem
            for item in self._state.object.karst.scatter_rules
            if item.enabled and (problem := rule_problem(item))
        ]

    @property
    def count(self) -> int:
        return sum(self.stream.counts.values())

    def look_again(self) -> None:
        self._seen = None

    def tick(self, place: Array, workers: Workers, deadline: float, patient: bool) -> bool:
        if self._is_idle or warm_up.is_under_way:
            return False
        self._follow_sources()
        state = self._state
        inputs = ScatterInputs(state.field, state.view, self._dressing, state.scatter_settings.viewport_instances)
        return self.stream.tick(inputs, place, workers, deadline, patient)

    def build(self, place: Array, workers: Workers, final_view: LodSettings | None) -> None:
        if self._is_idle:
            return
        self._follow_sources()
        state = self._state
        if final_view:
            dressing = self._dressing._replace(detail=1.0)
            inputs = ScatterInputs(state.field, final_view, dressing, state.scatter_settings.render_instances)
        else:
            inputs = ScatterInputs(state.field, state.view, self._dressing, state.scatter_settings.viewport_instances)
        self.stream.build(inputs, place, workers)

    @property
    def _is_idle(self) -> bool:
        return not (self._state.field.scatter_rules or self.stream.counts)

    def _follow_sources(self) -> None:
        """Deleting an object or emptying a collection calls no update, so each tick looks at the user's own."""
        obj = self._state.object
        items = obj.karst.scatter_rules
        rules = self._state.field.scatter_rules
        own = [rule_problem(item) for item, rule in zip(items, rules, strict=False) if rule.source == OWN_SOURCE]
        seen = self._state.revision, rules, own, len(bpy.data.objects)
        if seen == self._seen and self._display.is_attached:
            return
        sources, numbers = {}, []
        for item, rule in zip(items, rules, strict=True):
            number, source = _source_of(item, rule.number)
            is_usable = rule.enabled and not rule_problem(item)
            numbers.append(number if is_usable else -1)
            sources |= {number: source} if is_usable else {}
        albedos = ground_albedos(obj)
        first = next(iter(albedos.values()))
        colours = tuple(albedos.get(layer, first) for layer in range(PALETTE_SIZE))
        self._dressing = Dressing(tuple(numbers), colours, _VIEWPORT_DETAIL)
        self._display.use(sources, self._state.scatter_settings.wind)
        self._seen = seen
