"""A baked level in Godot. Set KARST_GODOT to a command that starts Godot 4.4 or later, or have `godot` on PATH."""

import json
import os
import re
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from baked import AXES, bake, furnish, rewritten
from objects import box
from paths import HELPERS
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from karst.operators.bake import last_bakes

GODOT = shlex.split(os.environ.get("KARST_GODOT", "godot" if shutil.which("godot") else ""))
needs_godot = pytest.mark.skipif(not GODOT, reason="GODOT DID NOT RUN: set KARST_GODOT to a command that starts it")
HOSTILE = '3é "]\\\n[node name="x"]'


def run_godot(project, *arguments, renderer=None):
    display = ["xvfb-run", "-a"] if renderer else []
    mode = ["--rendering-method", renderer, "--audio-driver", "Dummy"] if renderer else ["--headless"]
    command = [*display, *GODOT, "--path", project, *mode, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=True)
    assert not re.findall(r"(?:ERROR|WARNING)(?!.*V-Sync).*\n.*", done.stdout + done.stderr)


def imported(project):
    (project / "project.godot").write_text("config_version=5\n", encoding="utf-8")
    run_godot(project, "--import")
    return project


def ask(project, manifest, renderer=None, **questions):
    (asked := project / ".asked").write_text(
        json.dumps({"scene": f"res://a b/{manifest['scene']['file']}"} | questions)
    )
    probe = "--disable-render-loop", "--resolution", "192x128", "-s", HELPERS / "godot_probe.gd", "--", asked
    run_godot(project, *probe, renderer=renderer)
    return json.loads((project / ".asked.answer").read_bytes())


@pytest.fixture
def level(terrain):
    furnish(terrain)
    terrain.world.sculpt("dig", [(-30, -20, 3), (-22, -22, -6), (-8, -24, -7)], 3)
    terrain.add_sky(time=14, cloud=0)
    terrain.object.karst_export.engine = "godot"
    return terrain


def test_what_godot_and_the_user_change_stays_and_does_not_stop_a_bake(level, tmp_path):
    bake(level, tmp_path, material="colours", lods=1)
    settings, own = tmp_path / "Terrain_0_0_LOD0.glb.import", tmp_path / "Terrain.tscn"
    assert "force_disable_compression=true" in settings.read_text(encoding="utf-8")
    for file in settings, own:
        file.write_bytes(b"changed")
    assert rewritten(tmp_path, lambda: bake(level, tmp_path)) == set()
    bake(level, tmp_path, lods=2)
    assert settings.read_bytes() == own.read_bytes() == b"changed"
    told = last_bakes[level.object.session_uid].next_step
    assert "compresses 1 of" in told and "open Terrain_level.tscn" in told
    scene = (tmp_path / "Terrain_level.tscn").read_text(encoding="utf-8")
    files = re.findall(r'^\[ext_resource .*path="(.*?)"', scene, re.MULTILINE)
    assert "Terrain_1_1_LOD1.glb" in files and all((tmp_path / file).is_file() for file in files)
    (tmp_path / "Terrain_level.tscn").write_bytes(b"changed")
    with pytest.raises(RuntimeError, match="has been changed"):
        bake(level, tmp_path)


@needs_godot
@pytest.mark.slow
def test_it_opens_with_its_ground_its_cave_and_all_its_instances(bpy, level, tmp_path):
    level.object.name = level.settings.shapes[0].object.name = level.settings.palette.layers[0].name = HOSTILE
    (prop := box(bpy, scale=(0.2, 0.2, 0.2))).name = "Crate-col"
    level.add_scatter(prop, density=100)
    level.add_scatter("birch", density=40)
    manifest = bake(level, tmp_path / "a b")
    world, axes = level.world, AXES["godot"]
    borders = [(0, y, 99) for y in np.linspace(-31, 31, 40)] + [(x, 0, 99) for x in np.linspace(-31, 31, 40)]
    origins = np.array(
        [*borders, *np.random.default_rng(0).uniform((-31, -15, 99), (31, 31, 99), (99, 3)), (-12, -23, -6.5)]
    )
    answer = ask(imported(tmp_path), manifest, rays=(origins @ axes.T).tolist(), with_transforms=True)
    hits = np.array([world.raycast(origin, (0, 0, -1)).position for origin in origins])
    assert np.array(answer["hits"]) @ axes == pytest.approx(hits, abs=0.2) and hits[-1, 2] < -8
    assert not any(mesh["is_compressed"] for mesh in answer["meshes"])
    assert all(mesh["material"] == "ShaderMaterial" for mesh in answer["meshes"])
    assert [mesh["range"] for mesh in answer["meshes"][:3]] == [[0, 48], [48, 96], [96, 0]]
    assert answer["lines"][0]["title"].startswith(HOSTILE) and answer["sun"] == pytest.approx(
        manifest["sun"]["engine_direction"], abs=1e-4
    )
    wanted = world.scatter((-32, -32, -999), (32, 32, 999))
    poses = [
        np.reshape(json.loads(buffer) if isinstance(buffer, str) else buffer, (-1, 5, 4))[:, :3]
        + np.outer(origin, (0, 0, 0, 1))
        for model in answer["instances"].values()
        for origin, buffer in model["buffers"]
    ]
    poses = np.concatenate(poses)
    gaps, same = KDTree(wanted.positions).query(poses[..., 3] @ axes)
    assert len(answer["instances"]) == 3 and sorted(same) == list(range(len(wanted))) and gaps.max() < 1e-3
    turns = Rotation.from_quat(wanted.rotations, scalar_first=True).as_matrix() * wanted.scales[:, None, None]
    assert poses[..., :3] == pytest.approx(axes @ turns[same] @ axes.T, abs=0.005)
    run_godot(tmp_path, "--editor", "--quit-after", "40", f"res://a b/{manifest['scene']['file']}")
    assert rewritten(tmp_path / "a b", lambda: bake(level, tmp_path / "a b")) == set()


@needs_godot
@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run")
@pytest.mark.slow
def test_its_picture_is_like_blenders(bpy, level, tmp_path):
    level.world.paint([(20, -5, 1)], 6, 3)
    level.add_scatter("shrub", density=30)
    manifest = bake(level, tmp_path / "a b")
    eye, target = np.array([(8, -28, 26), (4, 2, 0)])
    view = {"eye": (AXES["godot"] @ eye).tolist(), "target": (AXES["godot"] @ target).tolist(), "fov": 53.13}
    imported(tmp_path)
    for renderer in "gl_compatibility", "forward_plus":  # the first must have no errors, and the second is compared
        ask(tmp_path, manifest, renderer, views=[view | {"file": str(tmp_path / ".godot.png")}])
    scene = bpy.context.scene
    scene.camera.location, scene.camera.data.lens = eye, 36
    scene.camera.rotation_euler = np.arctan2(np.hypot(4, 30), 26), 0, np.arctan2(4, 30)
    scene.render.engine, scene.cycles.samples, scene.render.filepath = "CYCLES", 8, str(tmp_path / ".blender.png")
    scene.render.resolution_x, scene.render.resolution_y = 192, 128
    bpy.ops.render.render(write_still=True)
    ours, theirs = (
        np.array(Image.open(tmp_path / f".{each}.png").convert("RGB").reduce(16)) / 255 for each in ("godot", "blender")
    )
    assert np.abs(ours - theirs).mean() < 0.07 and np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.9
