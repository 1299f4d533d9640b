"""From the pattern's points to the sites that hold an instance. Each is judged alone, so any box gives the same."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Array
from ..base.cached import cached_property
from ..base.units import METRE
from ..field.edits.densities import most_painted, painted_at, painted_sheets
from ..field.edits.edits import Edits
from ..field.edits.shape_stack import ShapeStage
from ..field.height.stage import SOIL_TOP
from ..field.program import Program
from ..field.scale import to_position
from ..field.snapshot import Field
from ..sparse.block_index import Box
from . import crossings
from .crossings import GROUND, WALL, Lines, crossings_on
from .footings import BASE_RADIUS, lacks_footing
from .masks import density_on_map, masked
from .obstacles import on_roads_or_pads, water_depths
from .pattern import Found, layout_of, points_in, points_near
from .poses import is_cramped, scales_of
from .rules import PreparedRule, rule_set
from .sites import NO_SITES, NO_SPOTS, Sites, Spots, chosen, joined
from .thinning import Thinning
from .walls import STEEPEST_FLOOR, walls_in

_DUG = 0.75 * METRE  # ground that has been dug deeper than this has lost its instances
_STOREY = 3 * METRE  # sites that are further apart in height are not in each other's way


def _sites(spots: Spots, found: Array, normals: Array) -> Sites:
    return Sites(*spots, found[crossings.Z], found[crossings.DEPTH], found[crossings.HEADROOM], normals)


class Placer:
    """It may be shared between threads."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.rules = rule_set(field)

    @cached_property
    def program(self) -> Program:
        return self.field.program_surveying(self.rules.surveyed)

    @cached_property
    def reach(self) -> int:
        """How far from an instance another may be in its way, or the ground may matter to it, in position units."""
        widest = (each.rule.trunk * max(each.rule.scale_min, each.rule.scale_max) for each in self.rules.enabled)
        values = self.rules.values
        bases = BASE_RADIUS * values["formation_crown"] * np.maximum(values["scale_min"], values["scale_max"])
        return round((2 * max(widest, default=0) + bases.max(initial=0)) * METRE)

    def sheets_near(self, box: Box) -> dict[int, list[int]]:
        """The sheets of painted density near a box, by the number of the rule."""
        around = box.x0 - self.reach, box.y0 - self.reach, box.x1 + self.reach, box.y1 + self.reach
        return painted_sheets(self.field.edits.densities, around)

    def peak(self, prepared: PreparedRule, sheets: dict[int, list[int]]) -> float:
        """A bound on a rule's density."""
        number = prepared.rule.number
        return prepared.peak + most_painted(self.field.edits.densities, number, sheets.get(number, []))

    def sites_in(self, box: Box, rules: Sequence[PreparedRule], thinning: Thinning | None = None) -> Sites:
        """Those of some of the rules in a box of positions. With a thinning, no more than it asks for need be there."""
        sheets = self.sheets_near(box)
        upright, on_walls = [NO_SPOTS], []
        for each in rules:
            if each.surface == WALL:
                on_walls.append(self._on_walls(each, box, sheets))
            else:
                upright.append(self._spots_in(each, box, sheets, thinning))
        sites = joined([self.on_surfaces(joined(upright)), *on_walls])
        sites = chosen(sites, (sites.zs >= box.z0) & (sites.zs <= box.z1))
        sites = self.judged(sites)
        sites = chosen(sites, sites.thresholds < sites.densities)
        return chosen(sites, ~self._in_trunks(sites, sheets))

    def spots(self, prepared: PreparedRule, found: Found, sheets: dict[int, list[int]]) -> Spots:
        own = density_on_map(prepared, found.xs, found.ys)
        painted = np.zeros(len(own))
        if (number := prepared.rule.number) in sheets:
            left, painted = painted_at(self.field.edits.densities, number, sheets[number], found.xs, found.ys)
            own *= left
        return Spots(np.full(len(own), prepared.row, np.int32), *found, own, painted)

    def crossings(self, xs: Array, ys: Array, surfaces: Array, level: int = 0, program: Program | None = None) -> Array:
        return crossings_on(program or self.program, Lines(xs, ys, surfaces, level, *self._edited_span))

    @cached_property
    def _edited_span(self) -> tuple[int, int]:
        """The lattice heights between which all caves and volume edits lie. With none, the first is the greater."""
        field = self.field
        solids = [shape.span for shape in field.edits.shapes.list if shape.form.stage == ShapeStage.VOLUME]
        lows, highs = zip(field.edits.brick_span, field.caves.span_over(), *solids, strict=True)
        low, high = np.clip([min(lows), max(highs)], *field.z_bounds) / field.voxel_size
        return int(low) - 2, int(high) + 2

    def on_surfaces(self, spots: Spots) -> Sites:
        """A site wherever the upright line through a spot meets a surface of its rule's kind."""
        return self._on_surfaces(spots)[0]

    def judged(self, sites: Sites) -> Sites:
        """With the densities that are left by the masks, and by water, roads and digging."""
        return self.unbarred(masked(self.field, self.program, self.rules, sites)) if len(sites.xs) else sites

    def unbarred(self, sites: Sites) -> Sites:
        """With no density where there is water, a road or dug ground, or no room."""
        field, values = self.field, self.rules.values
        is_barred = is_cramped(self.rules, sites)
        is_ground = values["surface"][sites.rules] == GROUND
        if field.landscape.water or field.waters.lakes or field.waters.rivers or field.edits.shapes:
            points = sites.metres
            is_barred |= water_depths(field, points, is_ground) > values["wading"][sites.rules]
            is_barred |= (
                on_roads_or_pads(field, points, values["trunk"][sites.rules]) & ~values["on_roads"][sites.rules]
            )
        is_barred |= self._is_dug(sites, is_ground & ~values["in_pits"][sites.rules])
        is_barred |= lacks_footing(field, self.rules, sites, ~is_barred & (sites.thresholds < sites.densities))
        return sites._replace(own=sites.own * ~is_barred, painted=sites.painted * ~is_barred)

    def _on_surfaces(self, spots: Spots) -> tuple[Sites, Array]:
        """And the index of each site's spot."""
        if not len(spots.xs):
            return NO_SITES, NO_SITES.rules
        surfaces = self.rules.values["surface"][spots.rules]
        found = self.crossings(spots.xs, spots.ys, surfaces)
        slopes = found[crossings.SLOPE_X :].astype(np.float64)
        normals = (slopes / np.maximum(np.sqrt(slopes[0] ** 2 + slopes[1] ** 2 + slopes[2] ** 2), 1)).T
        lines = found[crossings.LINE]
        if (surfaces != GROUND).any():
            is_level = (surfaces[lines] == GROUND) | (np.abs(normals[:, 2]) > STEEPEST_FLOOR)
            found, normals, lines = found[:, is_level], normals[is_level], lines[is_level]
        elif len(lines) == len(surfaces):
            return _sites(spots, found, normals), lines
        return _sites(chosen(spots, lines), found, normals), lines

    def _spots_in(
        self, prepared: PreparedRule, box: Box, sheets: dict[int, list[int]], thinning: Thinning | None
    ) -> Spots:
        peak = self.peak(prepared, sheets)
        if thinning is None:
            spots = self.spots(prepared, points_in(layout_of(prepared.seed, peak), box), sheets)
            return chosen(spots, spots.thresholds < spots.own + spots.painted)
        found = points_in(layout_of(prepared.seed, peak * thinning.most_in(prepared, box)), box)
        shares = thinning.most_at(prepared, found.xs, found.ys)
        near = np.flatnonzero(found.thresholds < peak * shares)
        spots = self.spots(prepared, Found(*(each[near] for each in found)), sheets)
        return chosen(spots, spots.thresholds < (spots.own + spots.painted) * shares[near])

    def _on_walls(self, prepared: PreparedRule, box: Box, sheets: dict[int, list[int]]) -> Sites:
        parts = [NO_SITES]
        for found, zs, normals in walls_in(self.field, prepared.seed, self.peak(prepared, sheets), box):
            sites = Sites(*self.spots(prepared, found, sheets), zs, zs, np.zeros_like(zs), normals)
            is_inside = (found.xs >= box.x0) & (found.xs <= box.x1) & (found.ys >= box.y0) & (found.ys <= box.y1)
            parts.append(chosen(sites, is_inside & (sites.thresholds < sites.densities)))
        sites = joined(parts)
        if not len(sites.xs):
            return sites
        soil = self.field.columns_between(np.stack([sites.xs, sites.ys]) / METRE).table[SOIL_TOP].astype(np.int64)
        return sites._replace(depths=((to_position(soil, self.field.scale) >> 10) - sites.zs).astype(np.int32))

    @cached_property
    def _undug(self) -> Program | None:
        """That of the ground without its volume edits, if it has any."""
        edits = self.field.edits
        shapes = edits.shapes.only(ShapeStage.UNDER, ShapeStage.OVER)
        if not edits.bricks and len(shapes.list) == len(edits.shapes.list):
            return None
        return self.field.with_edits(Edits(edits.tiles, shapes=shapes)).program

    def _is_dug(self, sites: Sites, is_ground: Array) -> Array:
        is_dug = np.zeros(len(sites.xs), bool)
        # Overhangs put the soil's top below the surface, so depth alone does not tell.
        suspects = np.flatnonzero(is_ground & ((sites.depths > _DUG) | self._has_overhangs))
        if self._undug and len(suspects):
            surfaces = np.full(len(suspects), GROUND, np.int32)
            found = self.crossings(sites.xs[suspects], sites.ys[suspects], surfaces, program=self._undug)
            suspects = suspects[found[crossings.LINE]]
            is_dug[suspects] = found[crossings.Z] - sites.zs[suspects] > _DUG
        return is_dug

    @property
    def _has_overhangs(self) -> bool:
        volume = self.field.landscape.volume
        rock = self.field.landscape.bedrock
        return bool(volume.overhang or volume.arches or rock.ledges or rock.blocks)

    def _in_trunks(self, sites: Sites, sheets: dict[int, list[int]]) -> Array:
        """Whether each site is within the trunk of one that has precedence, even if that one yields to a third."""
        rules = self.rules
        is_in = np.zeros(len(sites.xs), bool)
        if len(rules.enabled) < 2 or not len(is_in):
            return is_in
        radii = self._trunks(sites)
        precedence = rules.precedence[sites.rules]
        discs = np.stack([sites.xs, sites.ys, np.ceil(radii)]).astype(np.int64)
        rivals, victims = [NO_SPOTS], [np.zeros(0, np.int64)]
        for each in rules.enabled:
            if not each.rule.trunk or each.surface == WALL:
                continue
            if len(lesser := np.flatnonzero(precedence < rules.precedence[each.row])):
                wider = discs.take(lesser, axis=1)
                wider[2] += round(each.rule.trunk * max(each.rule.scale_min, each.rule.scale_max) * METRE) + 1
                found, owners = points_near(layout_of(each.seed, self.peak(each, sheets)), wider)
                spots = self.spots(each, found, sheets)
                is_possible = spots.thresholds < spots.own + spots.painted
                rivals.append(chosen(spots, is_possible))
                victims.append(lesser[owners[is_possible]])
        others, lines = self._on_surfaces(joined(rivals))
        others = self.judged(others)
        victim = np.concatenate(victims)[lines]
        apart = np.hypot(others.xs - sites.xs[victim], others.ys - sites.ys[victim])
        meets = (apart < radii[victim] + self._trunks(others)) & (others.thresholds < others.densities)
        is_in[victim[meets & (np.abs(others.zs - sites.zs[victim]) < _STOREY + apart)]] = True
        return is_in

    def _trunks(self, sites: Sites) -> Array:
        """Their radii, in position units."""
        return self.rules.values["trunk"][sites.rules] * scales_of(self.rules, sites) * METRE
