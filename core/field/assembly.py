"""The order of the field: which operations a landscape and its edits turn into."""

from collections.abc import Iterable

from ..base.cached import cached_property
from ..jit.decorators import Routine
from ..settings.biomes import SURVEYED_INPUTS, Limits
from ..settings.landforms import Landform
from ..settings.landscape import Landscape
from .caves.daylight import daylight_operations
from .caves.network import NO_CAVES, CaveNetwork
from .caves.passages import passage_data, passage_operations
from .edits.edits import Edits
from .edits.shape_stack import ShapeStage
from .edits.surface_tiles import tile_operations
from .edits.voxel_bricks import brick_operations
from .height.detail import detail_operations
from .height.drained import DrainedGround, drained_operations
from .height.fractal import fractal_operations
from .height.heightmap import heightmap_operations
from .landforms.placing import landform_operations
from .material.biomes import biome_operation
from .material.paint import soak_paint
from .material.rules import rule_operations
from .material.shown_mask import ShownMask, shown_mask_operations
from .material.survey import survey_operations
from .program import Program, Segment, joined, routines_of
from .ramps import limited_quantities
from .rock.cliffs import cliff_operations, ledge_operations
from .scale import Scale
from .volume.arches import arch_operations
from .volume.caves import cave_operations
from .volume.distance import distance_to_height, offset_operations
from .volume.overhangs import overhang_operations
from .volume.section import SectionCut, section_operations
from .water.beds import bed_operations
from .water.shores import shore_operations
from .water.waters import NO_WATERS, Waters

_NOTHING = joined([])


class Assembler:
    """Makes the programs of one landscape, whose own operations are packed only once."""

    def __init__(self, land: Landscape, scale: Scale, drained: DrainedGround | None, shown: ShownMask | None) -> None:
        self._land = land
        self._scale = scale
        self._drained = drained
        self._shown = shown
        self._last_water: tuple[Waters, tuple[Segment, Segment]] | None = None
        self._last_survey: tuple[Waters, frozenset[str], Segment] | None = None
        self._last_caves: tuple[CaveNetwork, tuple[Segment, Segment]] | None = None

    def program(
        self,
        edits: Edits,
        waters: Waters,
        caves: CaveNetwork,
        cut: SectionCut | None,
        surveyed: frozenset[str] = frozenset(),
    ) -> Program:
        shapes = edits.shapes
        beds, shores = self._water_operations(waters)
        surface = [
            shapes.operations(ShapeStage.UNDER),
            *tile_operations(edits.tiles),
            beds,
            shapes.operations(ShapeStage.OVER),
        ]
        if not edits.is_empty:
            surface.append(soak_paint.operation())
        bricks = brick_operations(edits.bricks, edits.brick_sizes, self._scale.voxel_size)
        passages, daylight = self._cave_operations(caves)
        volume = passages, shapes.operations(ShapeStage.VOLUME), *bricks
        if not surveyed <= self._surveyed:
            shores = self._wider_survey(waters, surveyed)
        last = shores, daylight, *section_operations(cut, self._scale.voxel_size)
        return Program(self._scale, [self._under_edits, *surface, *volume, self._over_edits, *last])

    def _cave_operations(self, caves: CaveNetwork) -> tuple[Segment, Segment]:
        """The operations that carve the passages, and those that survey them. The latest result is cached."""
        if (last := self._last_caves) and last[0] is caves:
            return last[1]
        if caves is NO_CAVES:
            return _NOTHING, _NOTHING
        arguments = caves, passage_data(self._land, caves), self._scale.voxel_size
        operations = joined(passage_operations(*arguments)), joined(daylight_operations(*arguments))
        self._last_caves = caves, operations
        return operations

    def _water_operations(self, waters: Waters) -> tuple[Segment, Segment]:
        """The operations of the beds and of the shores. The latest result is cached, since every dab asks again."""
        if (last := self._last_water) and last[0] is waters:
            return last[1]
        shores = self._shores(waters)
        if shores and not self._survey:
            shores[:0] = survey_operations(self._land, None, set())
        operations = joined(bed_operations(waters.rivers)), joined(shores)
        if waters is not NO_WATERS:
            self._last_water = waters, operations
        return operations

    def _wider_survey(self, waters: Waters, surveyed: frozenset[str]) -> Segment:
        """A survey with more inputs, and the shores. It clears its rows first, so it replaces the usual one."""
        if (last := self._last_survey) and last[0] is waters and last[1] == surveyed:
            return last[2]
        survey = survey_operations(self._land, self._drained, self._surveyed | surveyed)
        operations = joined([*survey, *self._shores(waters)])
        self._last_survey = waters, surveyed, operations
        return operations

    def _shores(self, waters: Waters) -> list[Segment]:
        # A lake that was added on other ground has another shore now. A network's is about to be replaced.
        added = [lake for lake in waters.added_lakes if lake.ground_key == self._land.ground_key]
        return list(shore_operations(waters.rivers, Waters(waters.network, tuple(added)).lakes))

    @cached_property
    def routines(self) -> list[Routine]:
        """Those of the landscape's own operations."""
        return list(routines_of(joined([self._under_edits, self._over_edits]).operations).values())

    @cached_property
    def _under_edits(self) -> Segment:
        land = self._land
        source = self._shown and self._shown.source
        shown = source if isinstance(source, Landform) else None
        return joined(
            [
                *fractal_operations(land),
                *heightmap_operations(land),
                *landform_operations(land, False, shown),
                *drained_operations(land, self._drained, may_hide=shown is None),
                *cliff_operations(land),
                *landform_operations(land, True, shown),
                *detail_operations(land),
                distance_to_height.operation(),
                *ledge_operations(land),
                *overhang_operations(land),
                *arch_operations(land),
                *cave_operations(land, self._scale.voxel_size),
            ]
        )

    @cached_property
    def _over_edits(self) -> Segment:
        land = self._land
        return joined(
            [
                *offset_operations(self._scale),
                *self._survey,
                biome_operation(land),
                *rule_operations(land),
                *shown_mask_operations(land, self._shown),
            ]
        )

    @cached_property
    def _survey(self) -> list[Segment]:
        """The landscape's own survey. Rules that the CPU paints need one too, as the GPU keeps their inputs."""
        biomes = self._land.biomes
        has_clearing = any(rule.clearing for rule in biomes.named_rules)
        if self._surveyed or self._drained or self._shown or biomes.rules or has_clearing or self._land.caves.enabled:
            return list(survey_operations(self._land, self._drained, self._surveyed))
        return []

    @cached_property
    def _surveyed(self) -> set[str]:
        inputs = surveyed_inputs(self._land.biomes.all_rules)
        if self._shown and isinstance(self._shown.source, str):
            inputs.add(self._shown.source)
        elif self._shown and isinstance(self._shown.source, Limits):
            inputs |= surveyed_inputs([self._shown.source])
        return inputs


def surveyed_inputs(rules: Iterable[Limits]) -> set[str]:
    return {name for rule in rules for name in limited_quantities(rule)}.intersection(SURVEYED_INPUTS)
