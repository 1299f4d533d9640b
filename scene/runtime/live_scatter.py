"""A terrain's plants and rocks while it runs."""

from ...core.base.arrays import Array
from ...core.scatter.batch import Dressing
from ...core.settings.scatter_kinds import LODS, OWN_SOURCE, VARIANTS
from ...core.settings.streaming import LodSettings
from ...core.streaming.camera_path import CameraPath
from ...core.streaming.scatter_stream import ScatterInputs, ScatterStream
from ...core.streaming.workers import Workers
from ...shaders import instancing
from ..common import runtime_data
from ..display.models import Sources
from ..display.scatter import ScatterDisplay
from ..materials.albedos import layer_albedos
from ..properties.scatter import own_source, rule_problem
from ..storage.terrain_state import TerrainState
from .warm_up import warm_up

_VIEWPORT_DETAIL = 0.5  # of the usual distances at which instances change their models
_PLAIN_RENDER_DETAIL = 2.0  # with more, a render moves those distances out
_NICENESS = 15
_EVALUATION_SECONDS = 0.002  # about what Blender takes for a tile


class LiveScatter:
    def __init__(self, state: TerrainState, display: ScatterDisplay) -> None:
        self._state, self._display = state, display
        self.stream = ScatterStream(display)
        # A tile takes longer than a dab may wait, so ticks do not give it one of the ground's threads.
        self._workers = Workers(_NICENESS)
        self._dressing = Dressing((), (), (), _VIEWPORT_DETAIL)
        self._seen: object = None
        self._census = b""
        # Where each kind's models start. None is ever dropped, so a tile that waits to be replaced stays right.
        self._kinds: dict[str, int] = {}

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
        """Materials or node groups may have been deleted."""
        self._census = b""

    def show_finished(self, seconds: float) -> float:
        """Show a tile that is ready, or as many as fit. Returns the seconds that Blender will need for them."""
        if not self.stream.has_finished_tiles:
            return 0.0
        self._follow_sources()
        return self.stream.show_finished(max(int(seconds / _EVALUATION_SECONDS), 1)) * _EVALUATION_SECONDS

    def tick(self, place: Array, deadline: float, patient: bool, must_wait: bool) -> bool:
        if self._is_idle or warm_up.is_under_way:
            return False
        self._follow_sources()
        if must_wait:
            return True
        state = self._state
        inputs = ScatterInputs(state.field, state.view, self._dressing, state.scatter_settings.viewport_instances)
        self._workers.resize(-(-state.streaming.threads // 2))
        return self.stream.tick(inputs, place, self._workers, deadline, patient)

    def build(self, place: Array, workers: Workers, final_view: LodSettings | None, path: CameraPath) -> None:
        if self._is_idle:
            return
        self._follow_sources()
        state = self._state
        if final_view:
            dressing = self._dressing._replace(detail=max(final_view.split_factor / _PLAIN_RENDER_DETAIL, 1), path=path)
            inputs = ScatterInputs(state.field, final_view, dressing, state.scatter_settings.render_instances)
        else:
            inputs = ScatterInputs(state.field, state.view, self._dressing, state.scatter_settings.viewport_instances)
        self.stream.build(inputs, place, workers)

    def close(self) -> None:
        self.stream.close()
        self._workers.resize(0)

    @property
    def _is_idle(self) -> bool:
        return not (self._state.field.scatter_rules or self.stream.counts)

    def _follow_sources(self) -> None:
        """Deleting an object or emptying a collection calls no update, so each tick looks at the user's own."""
        obj = self._state.object
        rules = self._state.field.scatter_rules
        entries = list(zip(obj.karst.scatter_rules, rules, strict=False))
        problems = [rule_problem(item) for item, rule in entries if rule.source == OWN_SOURCE]
        seen = self._state.revision, rules, problems
        is_intact = self._display.is_attached and self._census == runtime_data.census()
        if is_intact and seen == self._seen:
            return
        sources, first_models, own = [], [], []
        for item, rule in entries:
            if not rule.enabled or rule_problem(item):
                source, first = -1, 0
            elif rule.source == OWN_SOURCE:
                source, first = rule.number, 0
                own.append((source, rule.source_form, own_source(item)))
            else:
                source, first = (
                    instancing.LIBRARY,
                    self._kinds.setdefault(rule.source, len(self._kinds) * VARIANTS * LODS),
                )
            sources.append(source)
            first_models.append(first)
        self._dressing = Dressing(tuple(sources), tuple(first_models), layer_albedos(obj), _VIEWPORT_DETAIL)
        wanted = Sources(tuple(self._kinds), tuple(own), self._state.scatter_settings.wind)
        if not is_intact or wanted != self._display.sources:
            self._display.use(wanted)
        self._seen, self._census = seen, runtime_data.census()
