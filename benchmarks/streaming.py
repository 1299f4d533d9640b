"""Building a view in Blender, and flying through it."""

import numpy as np
from scenes import Frames, empty_scene, flown, viewer_at
from timing import Result, best_of, ms, seconds

import karst


def _volume_to_mesh(bpy):
    """A Geometry Nodes tree for the same job: 6 octaves of 2-D noise as a height, at 1 m."""
    tree = bpy.data.node_groups.new("Terrain", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = (
        "GeometryNodeInputPosition",
        "ShaderNodeSeparateXYZ",
        "ShaderNodeTexNoise",
        "ShaderNodeMath",
        "ShaderNodeMath",
    )
    position, parts, noise, height, density = map(tree.nodes.new, kinds)
    cube, mesh, output = map(tree.nodes.new, ("GeometryNodeVolumeCube", "GeometryNodeVolumeToMesh", "NodeGroupOutput"))
    noise.noise_dimensions = "2D"
    height.operation = "MULTIPLY"
    density.operation = "SUBTRACT"
    noise.inputs["Scale"].default_value = 1 / 200
    noise.inputs["Detail"].default_value = 5
    height.inputs[1].default_value = 128
    for name, value in {
        "Min": (0, 0, 0),
        "Max": (512, 512, 128),
        "Resolution X": 513,
        "Resolution Y": 513,
        "Resolution Z": 129,
    }.items():
        cube.inputs[name].default_value = value
    for source, target in (
        (position, parts.inputs[0]),
        (position, noise.inputs["Vector"]),
        (noise, height.inputs[0]),
        (height, density.inputs[0]),
        (density, cube.inputs["Density"]),
        (cube, mesh.inputs["Volume"]),
        (mesh, output.inputs[0]),
    ):
        tree.links.new(source.outputs[0], target)
    tree.links.new(parts.outputs["Z"], density.inputs[1])
    return tree


def geometry_nodes():
    from karst.core.chunks.mesh_buffers import buffers_of
    from karst.core.chunks.style import VertexStyle
    from karst.scene.display.upload import write_mesh

    bpy = empty_scene()
    world = karst.World(karst.Landscape(relief=128, height=karst.Landscape().height.replace(scale=200, octaves=6)))
    tree = _volume_to_mesh(bpy)

    def add():
        obj = bpy.data.objects.new("Ground", bpy.data.meshes.new("Ground"))
        bpy.context.scene.collection.objects.link(obj)
        return obj

    def ours():
        meshes = world.mesh_region((0, 0, 0), (512, 512, 128))
        for start in range(0, len(meshes), 16):
            write_mesh(add().data, buffers_of(meshes[start : start + 16], world.landscape, VertexStyle()))

    def evaluated(make):
        make()
        graph = bpy.context.evaluated_depsgraph_get()
        assert sum(len(obj.evaluated_get(graph).data.polygons) for obj in bpy.data.objects) > 512**2
        bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])

    mine, theirs = best_of(
        3,
        lambda: evaluated(ours),
        lambda: evaluated(lambda: setattr(add().modifiers.new("", "NODES"), "node_group", tree)),
    )
    yield Result(
        "512 x 512 x 128 m into Blender meshes: times Geometry Nodes", theirs / mine, ">= 20", ms(mine, theirs)
    )


def _built(**settings):
    bpy = empty_scene()
    terrain = karst.add_terrain()
    for name, value in settings.items():
        setattr(terrain.settings, name, value)
    viewer = viewer_at(terrain, 0)
    return bpy, terrain, seconds(lambda: terrain.build(viewer))


def cold_view():
    from karst.core.chunks.mesh_buffers import buffers_of
    from karst.scene.display.upload import write_mesh
    from karst.scene.runtime.registry import live_terrain_of

    def receive(all_buffers):
        for buffers in all_buffers:
            obj = bpy.data.objects.new("Ground", bpy.data.meshes.new("Ground"))
            bpy.context.scene.collection.objects.link(obj)
            write_mesh(obj.data, buffers)
        bpy.context.view_layer.update()

    times = []
    for _ in range(5):
        bpy, terrain, building = _built()
        live = live_terrain_of(terrain.object)
        stats = terrain.stats()
        all_buffers = [
            buffers_of(each.meshes, terrain.world.landscape, live.state.style) for each in live.streamer.shown.values()
        ]
        empty_scene()
        times.append((building, seconds(lambda all_buffers=all_buffers: receive(all_buffers))))
    ours, theirs = np.min(times, axis=0)
    detail = f"{ms(ours, theirs)}; {stats['triangles']:,} triangles in {stats['objects']} objects"
    yield Result(
        "`terrain.build` of a cold default view: times Blender's receiving those meshes", ours / theirs, "<= 4", detail
    )


def far_view():
    figures = []
    for distance in 4096, 40_960:
        runs = [
            (took, sum(terrain.stats()["memory"].values()))
            for _, terrain, took in (_built(view_distance=distance, lod_levels=12) for _ in range(3))
        ]
        figures.append(np.min(runs, axis=0))
    (near, small), (far, large) = figures
    yield Result("10 times the view distance: times as long", far / near, "<= 2", ms(far, near))
    yield Result(
        "10 times the view distance: times the memory",
        large / small,
        "<= 2",
        f"{large / 1e6:.0f} MB against {small / 1e6:.0f} MB",
    )


def flight():
    bpy, terrain, _ = _built()
    yield flown(bpy, terrain).result("Flying at 100 m/s")
    frames = Frames(bpy, terrain)
    for viewer in [viewer_at(terrain, x) for x in (11_000, 21_000, 31_000)]:
        while frames.show(viewer):
            pass
    yield frames.result("Teleporting 10 km")
