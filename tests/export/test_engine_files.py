"""The ground's files as the engines' importers see them: units, axes, weights, LODs and baked textures."""

import numpy as np
import pytest
import trimesh
from baked import Glb, bake, furnish
from objects import new_object
from PIL import Image
from scipy import sparse

from karst.scene.materials.owned_blocks import new_material


def read_fbx(path):
    """By the parser of Blender's importer, which converts nothing: the header, the nodes, and the first geometry."""
    from io_scene_fbx import parse_fbx

    def named(element, name):
        return [each for each in element.elems if each.id == name.encode()]

    def properties(element):
        return {each.props[0].decode(): each.props[4:] for each in named(element, "Properties70")[0].elems}

    def values(element, name, width):
        return np.reshape(named(element, name)[0].props[0], (-1, width))

    root = parse_fbx.parse(str(path))[0]
    (objects,) = named(root, "Objects")
    geometry = named(objects, "Geometry")[0]
    corners = values(geometry, "PolygonVertexIndex", 1)[:, 0]
    return {
        "header": {key: value[0] for key, value in properties(named(root, "GlobalSettings")[0]).items() if value},
        "transforms": [
            {key: value for key, value in properties(each).items() if "Lcl" in key} for each in named(objects, "Model")
        ],
        "corners": values(geometry, "Vertices", 3)[np.where(corners < 0, ~corners, corners)],
        "normals": values(named(geometry, "LayerElementNormal")[0], "Normals", 3),
        "uvs": [values(each, "UV", 2)[values(each, "UVIndex", 1)[:, 0]] for each in named(geometry, "LayerElementUV")],
    }


def region(terrain, low, high):
    terrain.object.karst_export.low, terrain.object.karst_export.high = low, high


@pytest.mark.parametrize("engine", ["unity", "unreal"])
def test_an_fbx_is_right_whatever_its_importer_makes_of_nodes_and_header(bpy, terrain, tmp_path, engine):
    terrain.world.sculpt("raise", [(3000, 2000, 0)], 25)
    terrain.world.paint([(3012, 2004, terrain.world.height([(3012, 2004)])[0])], 3, 5)
    region(terrain, (3000, 2000), (3016, 2008))
    manifest = bake(terrain, tmp_path, engine=engine, material="weights", collision=0)
    (tile,) = manifest["tiles"]
    for file in tile["collision"]["file"], tile["lods"][0]["file"]:
        fbx = read_fbx(tmp_path / file)
        header = [fbx["header"][key] for key in ("UpAxis", "FrontAxisSign", "CoordAxisSign", "UnitScaleFactor")]
        if engine == "unity":  # which mirrors x
            assert header == [1, 1, 1, 100] and all(set(each) <= {"Lcl Translation"} for each in fbx["transforms"])
            points = (fbx["corners"] * (-1, 1, 1) + tile["engine_position"])[:, [0, 2, 1]]
            east, north = -fbx["normals"][:, 0], fbx["normals"][:, 2]
        else:  # which mirrors y
            assert header == [2, -1, 1, 1] and not any(fbx["transforms"])
            points = (fbx["corners"] * (1, -1, 1) + tile["engine_position"]) / (100, -100, 100)
            east, north = fbx["normals"][:, :2].T
        assert np.abs(terrain.world.sample(points)).max() < 0.02 and np.ptp(points, axis=0)[:2] == pytest.approx(
            [16, 8]
        )
        assert east.mean() > north.mean() > 0
    assert fbx["uvs"][0] + tile["uv_origin"] == pytest.approx(points[:, :2], abs=1e-3) and fbx["uvs"][0].max() == 16
    cobbles = fbx["uvs"][1][:, 1] if engine == "unity" else 1 - fbx["uvs"][1][:, 1]
    assert cobbles.max() > 0.99 and np.hypot(*(points[cobbles > 0.5, :2] - (3012, 2004)).T).max() < 4


def test_unreals_normal_maps_have_green_down_and_an_fbx_links_its_roughness(bpy, terrain, tmp_path):
    region(terrain, (0, 0), (4, 4))
    for material, pattern in ("weights", "*Grass_normal.png"), ("textures", "*LOD0_normal.png"):
        greens = []
        for engine in "unity", "unreal":
            bake(terrain, folder := tmp_path / material / engine, engine=engine, material=material, texture_size=64)
            greens.append(np.array(Image.open(next(folder.glob(pattern))), int)[..., 1])
        assert np.abs(greens[0] + greens[1] - 255).max() <= 1 and greens[0].std() > 3
    assert b"LOD0_roughness.png" in (folder / "Terrain_0_0.fbx").read_bytes()
    orm, roughness = (np.array(Image.open(folder / f"Terrain_0_0_LOD0_{name}.png")) for name in ("orm", "roughness"))
    assert np.array_equal(orm[..., 1], roughness)


def test_one_colour_set_and_the_uvs_hold_every_weight_and_the_daylight(bpy, terrain, tmp_path):
    terrain.world.sculpt("dig", [(4, 4, 0), (4, 4, -12)], 5)  # an open pit
    terrain.world.sculpt("dig", [(4, 4, -12), (34, 4, -12)], 3)
    for layer in 3, 4, 5:
        terrain.world.paint([(8 * layer - 10, 12, 0)], 3, layer)
    region(terrain, (-4, -4), (36, 16))
    manifest = bake(terrain, tmp_path, material="weights")
    mesh = Glb(tmp_path / "Terrain_0_0_LOD0.glb").mesh("Terrain_0_0_LOD0")
    channels = np.hstack([mesh["COLOR_0"], mesh["TEXCOORD_1"], mesh["TEXCOORD_2"]])
    weights = {layer["number"]: channels[:, layer["vertex_channel"]] for layer in manifest["layers"]}
    assert sum(weights.values()) == pytest.approx(1, abs=0.005)
    for layer in 3, 4, 5:
        assert mesh["points"][weights[layer] > 0.9].mean(axis=0) == pytest.approx([8 * layer - 10, 12, 0], abs=0.6)
    (x, _, z), daylight = mesh["points"].T, channels[:, 4]
    assert daylight[(z > -0.5) | ((x < 4) & (z > -11))].min() > 0.9 and daylight[(x > 20) & (z < -5)].max() < 0.1


def test_layers_that_an_engine_has_no_room_for_are_named(bpy, terrain, tmp_path):
    from karst.operators.bake import last_bakes
    from karst.scene.materials.palette import add_layer

    for number in range(4, 19):
        if number > 5:
            add_layer(terrain.object, f"Paint {number}")
        terrain.world.paint([(0, 0, 0)], 2, number, 0.3)
    region(terrain, (0, 0), (4, 4))
    layers = bake(terrain, tmp_path, material="weights", format="fbx")["layers"]
    assert [layer["vertex_channel"] for layer in layers[-3:]] == [17, -1, -1]
    assert "Paint 17, Paint 18" in last_bakes[terrain.object.session_uid].next_step


@pytest.mark.parametrize("simplify", [0, 0.1])
def test_a_road_and_a_path_survive_in_every_lod(bpy, terrain, tmp_path, simplify):
    from karst import Landscape

    terrain.world.landscape = Landscape.preset("hills", 2)
    terrain.draw("road", [(-10, 20), (50, 70), (90, 50), (140, 100)], width=8, layer=5)
    path = np.column_stack([np.linspace(5, 120, 60), 110 + 8 * np.sin(np.linspace(0, 5, 60))])
    terrain.world.paint(np.column_stack([path, terrain.world.height(path)]), 1.5, 4)
    region(terrain, (0, 0), (128, 128))
    manifest = bake(terrain, tmp_path, lods=4, simplify=simplify)
    road, lods = np.array(manifest["roads"][0]["points"])[2:-2, :2], manifest["tiles"][0]["lods"]
    assert lods[2]["triangles"] < lods[0]["triangles"] / 4
    for lod in lods:
        mesh = Glb(tmp_path / lod["file"]).mesh(lod["node"])
        colours = mesh["COLOR_0"][:, :3] / (65535 if mesh["COLOR_0"].dtype.kind == "u" else 1)
        corners = mesh["points"][mesh["triangles"]] * (1, 1, 0)
        is_seen = trimesh.triangles.area(corners) > 1e-6
        corners, triangles = corners[is_seen], mesh["triangles"][is_seen]
        for line, layer in (road, 5), (path, 4):
            shares = [
                trimesh.triangles.points_to_barycentric(corners, np.tile([*place, 0], (len(corners), 1)))
                for place in line[::2]
            ]
            found = [each[(at := np.argmax(each.min(axis=1)))] @ colours[triangles[at]] for each in shares]
            swatches = np.array([each.colour for each in terrain.settings.palette.layers])[[layer, 0]]
            errors = np.linalg.norm(np.array(found)[:, None] - swatches, axis=2)
            assert np.mean(errors[:, 0] < errors[:, 1] / 2) >= 0.9


def island_areas(mesh):
    """On the map of UVs, largest first."""
    _, corners = np.unique(np.hstack([mesh["POSITION"], mesh["TEXCOORD_0"]]), axis=0, return_inverse=True)
    triangles = corners.ravel()[mesh["triangles"]]
    edges = triangles[:, [0, 1, 1, 2]].reshape(-1, 2).T
    graph = sparse.coo_array((np.ones(edges.shape[1]), edges), (corners.max() + 1,) * 2)
    islands = sparse.csgraph.connected_components(graph, directed=False)[1][triangles[:, 0]]
    uvs = mesh["TEXCOORD_0"][mesh["triangles"]]
    return np.sort(np.bincount(islands, np.abs(np.linalg.det(uvs[:, 1:] - uvs[:, :1])) / 2))[::-1]


def test_baked_textures_have_few_islands_and_hold_a_custom_materials_uvs_and_normals(bpy, terrain, tmp_path):
    from karst.shaders.graph.nodes import Node, building

    terrain.world.sculpt("dig", [(4, 16, 0), (12, 16, -9), (40, 16, -9)], 4)
    terrain.world.sculpt("roughen", [(20, 16, -9)], 8)
    terrain.settings.material = new_material("Mine")
    with building(terrain.settings.material.node_tree):
        leaning = (Node("NewGeometry")["Normal"] + (0.3, 0.1, 0)).unit()
        sockets = {"Base Color": Node("TexCoord")["UV"] / (64, 32, 1), "Normal": leaning, "Specular IOR Level": 0}
        Node("OutputMaterial", Node("BsdfPrincipled", named=sockets)[0])
    region(terrain, (0, 0), (64, 32))
    for unwrap, files in ("auto", ["0_0"]), ("planar", ["0_0", "1_0"]):
        bake(terrain, tmp_path, material="textures", texture_size=128, tile_size=32, unwrap=unwrap)
        for label in (f"Terrain_{each}_LOD0" for each in files):
            mesh = Glb(tmp_path / f"{label}.glb").mesh(label)
            if unwrap == "planar":
                shares = (mesh["points"][:, :2] - mesh["points"][:, :2].min(axis=0)) / 32 * (1, -1) + (0, 1)
                assert mesh["TEXCOORD_0"] * 128 == pytest.approx(shares * 127 + 0.5, abs=1e-3)
            else:
                areas = island_areas(mesh)
                assert 2 < len(areas) < 14 and 0.5 < areas.sum() < 1
            material = next(iter(trimesh.load_scene(tmp_path / f"{label}.glb").geometry.values())).visual.material
            is_seen = (np.abs(mesh["points"][:, 2]) < 0.05) if unwrap == "planar" else slice(None)
            column, row = (mesh["TEXCOORD_0"][is_seen] * 128).astype(int).T
            albedo, bumps = (
                np.array(each)[row, column, :3] / 255 for each in (material.baseColorTexture, material.normalTexture)
            )
            assert np.percentile(np.abs(albedo[:, :2] ** 2.2 - mesh["points"][is_seen, :2] / (64, 32)), 98) < 0.03
            normals, tangents = mesh["NORMAL"][is_seen], mesh["TANGENT"][is_seen]
            frames = np.stack([tangents[:, :3], np.cross(normals, tangents[:, :3]) * tangents[:, 3:], normals], axis=2)
            wanted = trimesh.util.unitize(normals + (0.3, 0, -0.1))
            assert (
                np.percentile(np.linalg.norm((frames @ (2 * bumps - 1)[..., None])[..., 0] - wanted, axis=1), 90) < 0.1
            )


def test_far_lods_share_one_map_whose_borders_match(bpy, terrain, tmp_path):
    furnish(terrain)
    region(terrain, (-32, 0), (32, 32))
    tiles = bake(terrain, tmp_path, format="obj", lods=3, far_map=64, plants=False, water=False)["tiles"]
    assert [lod["material"] for lod in tiles[0]["lods"]] == ["colours", "textures", "textures"]
    assert tiles[0]["lods"][1]["maps"] == tiles[0]["lods"][2]["maps"] and len(list(tmp_path.glob("*albedo.png"))) == 2
    west, east = (np.array(Image.open(tmp_path / tile["lods"][2]["maps"]["albedo"])) / 255 for tile in tiles)
    assert np.abs(west[:, -1] - east[:, 0]).mean() < 0.01
    assert west[63 - 48, -1] ** 2.2 == pytest.approx(terrain.settings.palette.layers[5].colour[:], abs=0.02)


def test_nodes_keep_their_names_beside_namesakes_of_the_users(bpy, terrain, tmp_path):
    mine = new_object(bpy, name="Terrain_0_0_LOD0")
    region(terrain, (0, 0), (4, 4))
    bake(terrain, tmp_path)
    assert len(Glb(tmp_path / "Terrain_0_0_LOD0.glb").mesh("Terrain_0_0_LOD0")["triangles"]) == 32
    assert mine.name == "Terrain_0_0_LOD0"
