"""The parts of Unreal's script that need no engine, on real bakes."""

import ast
import builtins
import json
import math
import re
import shutil
import symtable

import numpy as np
import pytest

import karst
from karst.__main__ import main
from karst.core.base.colour import to_linear
from karst.core.settings.scatter_kinds import GROUND_COVER
from karst.export.level.instances import RECORD
from karst.export.scenes import unreal
from karst.export.scenes.templates import unreal_bake, unreal_shaders
from karst.export.scenes.templates.unreal_bake import BuildError, asset_name, batches_of, content_folder, read_bake

NAME = "3Höhle"


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """The world, and its script."""
    import bpy

    karst.register()
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    folder = tmp_path_factory.mktemp("unreal")
    world = karst.World(karst.Landscape.preset("hills", 1))
    world.scatter_rules = [
        karst.ScatterRule(source="stones", density=density, view_distance=reach)
        for density, reach in ((2000, 40), (1000, 70), (500, 40))
    ] + [karst.ScatterRule(source="grass", density=2000, view_distance=30)]
    world.save(folder / f"{NAME}.karst")
    options = "--engine", "unreal", "--material", "weights", "--tile-size", "16", "--region", "-16", "0", "16", "16"
    assert main(["bake", str(folder / f"{NAME}.karst"), "--out", str(folder / "out"), *options]) == 0
    return world, folder / "out" / json.loads((folder / "out" / "manifest.json").read_bytes())["scene"]["file"]


@pytest.fixture
def bake(baked):
    return read_bake(baked[1])


@pytest.fixture
def script(baked, tmp_path):
    """In a copy of the bake."""
    return shutil.copytree(baked[1].parent, tmp_path / "copy") / baked[1].name


def turned(quaternions, vector):
    """By x, y, z, w."""
    axes, w = quaternions[:, :3], quaternions[:, 3:]
    return vector + 2 * np.cross(axes, np.cross(axes, vector) + w * vector)


def test_the_instances_stand_as_the_world_has_them(baked, bake):
    world, mirror = baked[0], np.array([1, -1, 1])
    expected = world.scatter((-16, 0, -2000), (16, 16, 2000))
    found = [
        (np.add(tile["engine_position"], pose.position) * mirror / 100, pose, batch)
        for tile in bake.manifest["instances"]["tiles"]
        for batch in batches_of(bake, tile)
        for pose in batch.poses
    ]
    assert len(found) == len(expected) > 100 and set(expected.rules) == {0, 1, 2, 3}
    places = np.array([place for place, _, _ in found])
    gaps = np.linalg.norm(expected.positions[:, None] - places, axis=2)
    assert gaps.min(axis=1).max() < 1e-3
    _, poses, batches = zip(*(found[at] for at in gaps.argmin(axis=1)), strict=True)
    rules = [world.scatter_rules[rule] for rule in expected.rules]
    assert [(each.model, each.view_distance) for each in batches] == [(r.source, r.view_distance) for r in rules]
    assert [each.variant for each in batches] == expected.variants.tolist()
    assert [each.scale for each in poses] == pytest.approx(expected.scales, rel=1e-3)
    corner = np.array([1.0, 2.0, 3.0])  # of a model, which the importer mirrors too
    in_unreal = turned(np.array([each.rotation for each in poses]), corner * mirror)
    assert in_unreal * mirror == pytest.approx(turned(np.roll(expected.rotations, -1, axis=1), corner), abs=1e-3)


def test_each_instance_keeps_its_own_colours(bake):
    tile = bake.manifest["instances"]["tiles"][0]
    records = {tuple(each["position"].tolist()): each for each in np.fromfile(bake.folder / tile["file"], RECORD)}
    assert any(each["ground"].any() for each in records.values())
    for batch in batches_of(bake, tile):
        own = np.array([records[pose.position] for pose in batch.poses])
        data = np.reshape(batch.custom_data, (len(own), unreal_bake.CUSTOM_FLOATS))
        assert data[:, unreal_bake.SOIL_INDEX :][:, :3] == pytest.approx(to_linear(own["ground"] / 255), abs=1e-5)
        assert data[:, unreal_bake.TINT_INDEX] == pytest.approx(own["tint"] / 255)
        assert data[:, unreal_bake.DAYLIGHT_INDEX] == pytest.approx(own["daylight"] / 255)
    assert unreal_bake.GROUND_COVER == GROUND_COVER


def test_a_variant_may_repeat_another_or_be_empty(bake):
    model = bake.manifest["instances"]["models"][0]
    first, second = model["variants"][:2]
    empty = {"lods": [lod | {"triangles": 0} for lod in second["lods"]]}
    endings = unreal_bake.mesh_endings(model | {"variants": [first, empty, first]})
    assert endings == dict.fromkeys((0, 2), ("_L0_V0", "_L1_V0", "_L2_V0", "_L3_V0"))


def test_a_script_finds_its_own_manifest_in_a_shared_folder(script):
    shared = script.with_name("manifest.json")
    own = shared.read_bytes()
    shared.write_text(json.dumps(json.loads(own) | {"name": "Other"}))
    with pytest.raises(BuildError, match="describes Other"):
        read_bake(script)
    script.with_name(f"{NAME}_manifest.json").write_bytes(own)
    assert read_bake(script).name == NAME


def test_a_damaged_bake_is_refused_in_words(script):
    bake = read_bake(script)
    tile = bake.manifest["instances"]["tiles"][0]
    table = bake.folder / tile["file"]
    table.write_bytes(table.read_bytes()[: -RECORD.itemsize])
    with pytest.raises(BuildError, match="does not agree"):
        batches_of(bake, tile)
    (bake.folder / bake.manifest["layers"][0]["maps"]["normal"]).unlink()
    with pytest.raises(BuildError, match=r"normal\.png is missing"):
        read_bake(script)
    (bake.folder / "manifest.json").unlink()
    with pytest.raises(BuildError, match="Keep the script beside"):
        read_bake(script)


def test_names_are_safe_in_paths_and_stay_apart(bake, tmp_path):
    names = "Hills", "Höhle", "Hhle", "山", "川", "a/../b", "a.b'\"", "x" * 60, "x" * 61, ""
    safe = [asset_name(name) for name in names]
    assert safe[0] == "Hills" and len(set(safe)) == len(names)
    assert all(re.fullmatch(r"[A-Za-z0-9_]{1,60}", name) for name in safe)

    def folder_of(project, place):
        return content_folder(bake._replace(folder=tmp_path / place), tmp_path / project)

    assert re.fullmatch(r"/Game/Karst/\w+", folder_of("game", "north"), re.ASCII)
    assert folder_of("game", "north") != folder_of("game", "south")
    assert folder_of("game", "game/bake") == folder_of("moved", "moved/bake")


@pytest.mark.parametrize("radius", [20.0, 9000.0, 90_000.0])
def test_lods_change_at_their_distances(radius):
    sizes = unreal_bake.screen_sizes(radius, [192, 384])
    half_height = math.tan(math.radians(45)) * 9 / 16  # of the view, at a distance of 1
    assert [radius / (size * half_height) / 100 for size in sizes[1:]] == pytest.approx([192, 384])
    assert sizes[0] > sizes[1] and unreal_bake.screen_sizes(radius, []) == [1]


def test_the_script_is_whole_and_holds_no_name(baked, bake):
    text = baked[1].read_text(encoding="ascii")
    tree = ast.parse(text, feature_version=(3, 9))
    assert not any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(tree))
    defined = [node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    targets = (target for node in tree.body if isinstance(node, ast.Assign) for target in node.targets)
    defined += [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    assert len(defined) == len(set(defined)), "one module's name would hide another's"
    tables = [symtable.symtable(text, "script", "exec")]
    for table in tables:
        tables += table.get_children()
    used = {each.get_name() for table in tables for each in table.get_symbols() if each.is_global()}
    known = {each.get_name() for each in tables[0].get_symbols() if each.is_assigned() or each.is_imported()}
    known.add("__conditional_annotations__")  # which Python 3.14 adds to a module
    assert used - known - set(dir(builtins)) == {"__file__"}
    other = unreal.scene(bake.manifest | {"name": "Other"}, "0" * 8).files
    assert sorted(other) == sorted(unreal.file_names("Other")) and other["Other_unreal.py"].decode() == text


def test_every_shader_is_filled_in(bake):
    plain = bake.manifest | {"palette": bake.manifest["palette"] | {"beds": None}}
    manifests = bake.manifest, plain, bake.manifest | {"material": "colours"}
    shaders = [unreal_shaders.ground_shader(bake._replace(manifest=each)) for each in manifests]
    shaders += [unreal_shaders.wind_shader(bake), unreal_shaders.water_shader(bake, is_sea=False)]
    for material in unreal_shaders.SURFACES:
        shaders += unreal_shaders.surface_shader(bake, material), unreal_shaders.tint_shader(bake, material)
    for shader in shaders:
        assert set(re.findall(r"Texture2DSample\w*\((\w+)", shader.code)) == set(shader.textures)
        assert all((bake.folder / file).is_file() for file, _ in shader.textures.values())
    for model in bake.manifest["instances"]["models"]:
        assert set(model["materials"]) <= set(unreal_shaders.SURFACES)


def test_a_full_palette_fits_a_shader(bake):
    hostile = bake.manifest["layers"][0] | {"name": "*/ discard; $x"}
    channels = [0, 1, 2, 3, *range(5, 18), -1]
    layers = [hostile | {"number": number, "vertex_channel": channel} for number, channel in enumerate(channels)]
    shader = unreal_shaders.ground_shader(bake._replace(manifest=bake.manifest | {"layers": layers}))
    weights = re.findall(r"log\((.*?)\)", shader.code)
    assert weights[:7] == ["Colour.r", "Colour.g", "Colour.b", "Alpha", "Uv1.y", "Uv2.x", "Uv2.y"]
    assert len(weights) == 17 and weights[-1] == "Uv7.y" and "discard" not in shader.code
    assert len(set(re.findall(r"\w+Sampler", shader.code))) == 1 and len(shader.textures) < 48
    assert {f"{kind}{number}" for kind in ("Albedo", "Normal") for number in range(17)} <= set(shader.textures)
