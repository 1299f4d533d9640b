"""A tile's plants and rocks as a table. docs/manifest.md has its format."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.base.arrays import Array, Colour
from ...core.base.colour import to_srgb
from ...core.base.errors import KarstError, log
from ...core.base.units import METRE
from ...core.caves.daylight import daylight_shares
from ...core.field.program import ENDLESS
from ...core.field.snapshot import Field
from ...core.scatter.batch import ground_colours
from ...core.scatter.crossings import GROUND
from ...core.scatter.instances import pieces_of
from ...core.scatter.placer import Placer
from ...core.scatter.poses import CHOICE, TINT, draw, positions_of, rotations_of, scales_of, shares_of
from ...core.scatter.sites import Sites, runs
from ...core.settings.scatter import MEMBERS
from ...core.settings.scatter_kinds import GROUND_COVER, OWN_SOURCE, VARIANTS
from ...core.sparse.block_index import Box
from ...scene.properties.scatter import own_source, rule_problem, source_form
from ..axes import engine_points, engine_position, engine_rotations, inverse_of
from ..engines import ENGINES
from ..image_files import to_bytes
from ..jobs import NOTHING, Baked, Planting, Source, TileJob
from ..meshes.photo_tint import PhotoTint
from ..options import MeshOptions
from ..output.folder import safe_name

RECORD = np.dtype(
    [
        ("position", "<f4", 3),
        ("rotation", "<i2", 4),
        ("scale", "<f2"),
        ("variant", "u1"),
        ("tint", "u1"),
        ("ground", "u1", 3),
        ("daylight", "u1"),
    ]
)
UNIT_ROTATION = 32767
MOST_VARIANTS = 256


def record_layout() -> dict[str, Any]:
    fields: Mapping[str, Any] = RECORD.fields or {}
    return {
        "bytes": RECORD.itemsize,
        "fields": [
            {"name": name, "offset": offset, "type": kind.base.name, "count": math.prod(kind.shape)}
            for name, (kind, offset, *_) in fields.items()
        ],
    }


def plantings_of(source: Source, options: MeshOptions) -> tuple[Planting, ...]:
    plantings = []
    rules = source.field.scatter_rules if options.plants and options.allows_plants_and_water else ()
    for index, (rule, item) in enumerate(zip(rules, source.terrain.karst.scatter_rules, strict=False)):
        if not rule.enabled or (rule.source in GROUND_COVER and not options.ground_cover):
            continue
        if problem := rule_problem(item):
            log.warning("Karst: a rule is left out of the bake. %s", problem)
        elif rule.source != OWN_SOURCE:
            plantings.append(Planting(index, rule.source, VARIANTS))
        else:
            own = own_source(item)
            count = len(own.objects) + len(own.children) if source_form(item) == MEMBERS else 1
            if count > MOST_VARIANTS:
                raise KarstError(
                    f"{own.name} has {count:,} members, and a bake takes {MOST_VARIANTS} for each rule; "
                    "share them among several rules."
                )
            # Blender's names have 63 bytes, and these are followed by a variant and an LOD.
            plantings.append(Planting(index, f"{safe_name(own.name)}_{rule.number}", count))
    return tuple(plantings)


def tile_box(field: Field, job: TileJob) -> Box:
    """As `World.scatter` takes a box: with its low sides, and without its high ones."""
    x0, y0, x1, y1 = (math.ceil(each * METRE) for each in job.tile.area(field.voxel_size))
    return Box(x0, y0, -ENDLESS, x1 - 1, y1 - 1, ENDLESS)


def _ground_under(placer: Placer, sites: Sites, albedos: Sequence[Colour], photo: PhotoTint | None) -> Array:
    """Black stands for a kind that does not take the ground's colour, so it stays black."""
    colours = ground_colours(placer, sites, tuple(albedos))
    if photo is None or not photo.layers[placer.field.landscape.biomes.grass.layer]:
        return colours
    is_in_the_open = placer.rules.values["surface"][sites.rules] == GROUND
    return photo.over(colours, sites.metres, sites.normals, is_in_the_open & colours.any(axis=1))


def _records(placer: Placer, sites: Sites, job: TileJob, origin: Array, ground: Array) -> Array:
    engine, rules = ENGINES[job.options.engine], placer.rules
    counts = np.ones(len(rules.every), np.int64)
    counts[[each.rule for each in job.plantings]] = [each.variants for each in job.plantings]
    scales = scales_of(rules, sites)
    records = np.zeros(len(scales), RECORD)
    records["position"] = engine_points(engine, positions_of(rules, sites, scales) - origin)
    records["rotation"] = np.rint(engine_rotations(engine, rotations_of(rules, sites)) * UNIT_ROTATION)
    records["scale"] = scales
    records["variant"] = draw(sites.random_bits, CHOICE) % counts[sites.rules]
    records["tint"] = to_bytes(shares_of(sites, TINT))
    records["ground"] = to_bytes(to_srgb(ground))
    records["daylight"] = 255
    if len(covered := np.flatnonzero(rules.values["surface"][sites.rules] != GROUND)):
        shares = daylight_shares(placer.field, sites.metres[covered], sites.normals[covered])
        records["daylight"][covered] = to_bytes(shares)
    return records


def bake_instances(field: Field, job: TileJob, albedos: Sequence[Colour], photo: PhotoTint | None) -> Baked:
    placer = Placer(field)
    wanted = [placer.rules.every[each.rule] for each in job.plantings]
    origin = np.array([*job.tile.area(field.voxel_size)[:2], 0.0])
    by_rule: dict[int, list[Array]] = {}
    for piece in pieces_of(placer, tile_box(field, job)):
        if len((sites := placer.sites_in(piece, wanted)).xs):
            records = _records(placer, sites, job, origin, _ground_under(placer, sites, albedos, photo))
            for rule, part in runs(sites.rules):
                by_rule.setdefault(rule, []).append(records[part])
    tables = {each: np.concatenate(by_rule[each.rule]) for each in job.plantings if each.rule in by_rule}
    if not tables:
        return NOTHING
    rules = field.scatter_rules
    file = f"{job.label}_instances.bin"
    info = {
        "name": job.label,
        "file": file,
        "origin": origin.tolist(),
        "engine_position": engine_position(job.options.engine, origin.tolist()),
        "count": sum(map(len, tables.values())),
        "runs": [
            {
                "rule": rules[rule].name,
                "model": model,
                "variants": variants,
                "view_distance": rules[rule].view_distance,
                "count": len(table),
            }
            for (rule, model, variants), table in tables.items()
        ],
    }
    ordered = (table[np.argsort(table["variant"], kind="stable")] for table in tables.values())
    return Baked({file: b"".join(table.tobytes() for table in ordered)}, info)


def runs_in(table: bytes, info: dict[str, Any]) -> list[tuple[dict[str, Any], Array]]:
    """Each run of a tile's table, with its records."""
    ends = np.cumsum([run["count"] for run in info["runs"]])
    return list(zip(info["runs"], np.split(np.frombuffer(table, RECORD), ends[:-1]), strict=True))


def rotations_in(records: Array) -> Array:
    """Unit quaternions, as x, y, z, w."""
    rotations = records["rotation"].astype(np.float32)
    return rotations / np.sqrt(np.einsum("ij,ij->i", rotations, rotations))[:, None]


def matrices_of(records: Array) -> Array:
    """(n, 3, 3): each one's rotation and scale."""
    x, y, z, w = np.ascontiguousarray(rotations_in(records).T)
    rows = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    return (np.array(rows) * (2 * records["scale"].astype(np.float32))).transpose(2, 0, 1)


def poses_in(records: Array, engine: str) -> tuple[Array, Array, Array]:
    """Back in the terrain's axes: positions, rotations as w, x, y, z, and scales."""
    back = inverse_of(ENGINES[engine])
    rotations = np.roll(engine_rotations(back, np.roll(rotations_in(records), 1, axis=1)), 1, axis=1)
    return engine_points(back, records["position"]), rotations, records["scale"].astype(np.float32)
