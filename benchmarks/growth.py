"""How the cost grows with the number of shapes, terrains and layers. Times are those of the CPU."""

import time

import numpy as np
from scenes import empty_scene
from timing import Result, ms

import karst


def _cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def _compared(measure, few, many, rounds=3):
    """The least time for many and for few, after a round to warm up."""
    measure(few)
    return np.min([(measure(many), measure(few)) for _ in range(rounds)], axis=0)


def _cubes(bpy, count):
    bpy.ops.mesh.primitive_cube_add(size=6)
    cubes = [bpy.context.object.copy() for _ in range(count)]
    for number, cube in enumerate(cubes):
        cube.location = 50 * (number % 20), 50 * (number // 20), 0
        bpy.context.scene.collection.objects.link(cube)
    return cubes


def shapes():
    def adding(count):
        bpy = empty_scene()
        terrain, cubes = karst.add_terrain("flat"), _cubes(bpy, count)
        return _cpu_seconds(
            lambda: ([terrain.add_shape(cube, "add") for cube in cubes], terrain.world.sample([(0, 0, 0)]))
        )

    def ticking(count):
        bpy = empty_scene()
        terrain = karst.add_terrain("flat")
        for cube in _cubes(bpy, count):
            terrain.add_shape(cube, "add")
        terrain.build((0, 0, 9))

        def move_and_tick():
            bpy.context.object.location.x += 1
            terrain.tick((0, 0, 9))

        return np.median([_cpu_seconds(move_and_tick) for _ in range(200)])

    many, few = _compared(adding, 30, 300)
    yield Result("Adding 300 shapes: times as long as 30", many / few, "<= 12", ms(many, few))
    many, few = _compared(ticking, 40, 400, 1)
    name = "A tick after moving an unrelated object, with 400 shapes: times that with 40"
    yield Result(name, many / few, "<= 2", f"{many * 1000:.2f} ms against {few * 1000:.2f} ms")


def terrains():
    def building(count):
        bpy = empty_scene()
        every = [karst.add_terrain("flat") for _ in range(count)]
        for terrain in every:
            terrain.settings.view_distance = 20
        bpy.context.view_layer.update()
        return _cpu_seconds(lambda: [terrain.build((0, 0, 5)) for terrain in every])

    many, few = _compared(building, 3, 30, 2)
    yield Result("Building 30 small terrains: times as long as 3", many / few, "<= 12", ms(many, few))


def layers():
    def showing(count, dabs):
        bpy = empty_scene()
        terrain = karst.add_terrain("flat")
        terrain.settings.view_distance = 100
        while len(terrain.settings.palette.layers) < count:
            bpy.ops.karst.add_layer()
            terrain.settings.palette.layers[-1].source = "dirt"
        terrain.build((0, 0, 10))
        for number, place in enumerate(np.random.default_rng(1).uniform(-36, 36, (dabs, 2))):
            terrain.world.paint([(*place, 0)], radius=9, material=number % count)
        spent = _cpu_seconds(lambda: terrain.build((0, 0, 10)))
        materials[count] = len(bpy.data.materials)
        return spent

    materials = {}
    for dabs in 40, 150:
        many, few = _compared(lambda count, dabs=dabs: showing(count, dabs), 6, 32, 1)
        detail = f"{ms(many, few)}; {materials[32]} materials against {materials[6]}"
        yield Result(f"Showing {dabs} dabs of paint in 32 layers: times as long as in 6", many / few, "<= 6", detail)
