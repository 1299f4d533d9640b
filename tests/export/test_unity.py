"""Unity cannot run here, so these hold its scripts and shaders against real manifests and against each other."""

import json
import re

import numpy as np
from photos import drape

from karst.core.models.model import Surface
from karst.core.settings.scatter_kinds import GROUND_COVER
from karst.export.layers import CHANNELS
from karst.export.level.instances import record_layout
from karst.export.scenes import unity

TOKEN = "0123abcd"


def texts(name="Level", token=TOKEN):
    """By the ends of their files' names."""
    files = unity.scene({"name": name}, token).files
    return {file.removeprefix(f"{name}_"): data.decode() for file, data in files.items()}


def of_kind(suffix):
    return {file: text for file, text in texts().items() if file.endswith(suffix)}


def keys_in(value):
    if isinstance(value, dict):
        return {*value, *keys_in(list(value.values()))}
    return {key for each in value for key in keys_in(each)} if isinstance(value, list) else set()


def test_the_token_is_all_that_differs_between_levels():
    plain, other = texts(), texts("3é地_class_TOKEN", "ffffffff")
    assert {file: text.replace(TOKEN, "ffffffff") for file, text in plain.items()} == other
    assert [f"Level_{file}" for file in plain] == unity.file_names("Level")
    for file, text in plain.items():
        declared = re.findall(r'^namespace (\w+)|^Shader "(.*)"', text, re.MULTILINE)
        assert len(declared) == 1 and TOKEN in "".join(declared[0]), file
    command = re.search(r'Command = "(.*)"', plain["builder.cs"])[1]
    assert TOKEN in command and command.replace("/", " > ") in unity.scene({"name": "L"}, TOKEN).info["next_step"]


def test_a_player_compiles_without_the_editor():
    scripts = of_kind(".cs")
    for_editor = {file: text for file, text in scripts.items() if text.startswith("#if UNITY_EDITOR\n")}
    assert all(text.endswith("#endif\n") for text in for_editor.values())
    absent = {"UnityEditor", *re.findall(r"\bclass (\w+)", "".join(for_editor.values()))}
    for file in scripts.keys() - for_editor.keys():
        assert not absent & set(re.findall(r"\w+", re.sub("//.*", "", scripts[file]))), file
        if ": MonoBehaviour" in scripts[file]:
            assert len(re.findall(r"^ +[\w ]*(?:class|struct) \w+", scripts[file], re.MULTILINE)) == 1, file


def test_the_shaders_are_whole_and_have_what_the_scripts_set():
    properties = set()
    for file, text in of_kind(".shader").items():
        assert '#include "unity_' not in text and text.count("{") == text.count("}"), file
        own = re.findall(r'(_\w+) \("', text)
        assert all(re.search(rf"^(float|Texture)\S* [\w, ]*\b{name}\b[\w, ]*;", text, re.MULTILINE) for name in own)
        properties |= {*own, *re.findall(r"DEFINE_INSTANCED_PROP\(float4, (\w+)\)", text)}
    scripts = "".join(of_kind(".cs").values())
    assert set(re.findall(r'\.Set\w+\("(_\w+)"', scripts)) == properties - {"_CaveLight", "_LevelPosition"}


def test_the_scripts_constants_are_those_of_the_bake():
    files = texts()
    types = {"float": "float32", "short": "int16", "ushort": "float16", "byte": "uint8"}
    record = files["instances.cs"].split("struct Record")[1].split("}")[0]
    read = [types[kind] for kind, names in re.findall(r"public (\w+) ([\w, ]+);", record) for _ in names.split(",")]
    assert read == [field["type"] for field in record_layout()["fields"] for _ in range(field["count"])]
    assert set(re.findall(r'"(\w+)"', re.search(r"GroundCover = .*", files["builder.cs"])[0])) == set(GROUND_COVER)
    assert set(re.findall(r'case "(\w+)"', files["materials.cs"])) == {f"Karst_{each.name.title()}" for each in Surface}
    assert f"MostLayers = {CHANNELS - 1};" in files["materials.cs"]
    assert f"float weights[{CHANNELS}]" in files["ground.shader"]


def test_a_bake_has_all_that_the_scripts_read_and_its_names_stay_out_of_them(bpy, terrain, tmp_path):
    hostile = '3é"); } #include <x> $queue'
    terrain.object.name = terrain.settings.palette.layers[0].name = hostile
    land = terrain.world.landscape
    terrain.world.landscape = land.replace(water=True, sea_level=0.5, bedrock=land.bedrock.replace(bands=0.5))
    terrain.draw("road", [(-20, 1, 0), (40, 1, 0)], width=2)
    terrain.add_scatter("stones", density=3000, wading=2)
    terrain.add_sky()
    drape(terrain, hostile, np.full((4, 4, 4), 255, np.uint8), (0, 0, 16, 16))
    export = terrain.object.karst_export
    export.low, export.high = (0, 0), (16, 16)
    options = {"engine": "unity", "material": "weights", "lods": 2, "collision": 0, "far_map": 64}
    for name, value in options.items():
        setattr(export.tiles, name, value)
    bpy.ops.karst.bake(directory=str(tmp_path))
    manifest = json.loads((tmp_path / "manifest.json").read_bytes())
    name, token = manifest["name"], re.search(r"Level (\w{8})", manifest["scene"]["next_step"])[1]
    assert manifest["layers"][0]["name"] == hostile and manifest["scene"]["file"] in unity.file_names(name)
    for file, text in texts(token=token).items():
        assert (tmp_path / f"{name}_{file}").read_bytes() == text.encode()
    scripts = "".join(of_kind(".cs").values())
    read = set(re.findall(r'(?:\[|\.Has\()"(\w+)"[\])]', scripts))
    assert len(read) > 60 and not read - keys_in(manifest)
