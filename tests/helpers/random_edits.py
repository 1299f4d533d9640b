"""A small world with everything switched on, and edits to it that chance chooses.

Strokes go through the API, since their operator follows the mouse. All else is an operator or a property.
"""

from collections.abc import Callable
from typing import NamedTuple

import bpy
import numpy as np
from objects import box, select_only

import karst
from karst.core.settings.landforms import LANDFORM_KINDS

REACH = 70  # of the edits from the origin, which is near enough for them to meet
_BRUSHES = "dig", "build", "smooth", "flatten", "roughen", "restore", "raise", "lower", "soften", "level", "terrace"
_LANDFORMS = [kind for kind in LANDFORM_KINDS if kind != "stamp"]
_PITS = (-45, 50), (50, -50), (0, -15)  # for lakes, since most other places drain away
_MOST = 4  # entries of each list, so that late steps cost no more than early ones


class Edit(NamedTuple):
    make: Callable
    weight: float
    changes: set[str]  # the stored parts of a snapshot that it may change


EDITS: dict[str, Edit] = {}
# What is worked out from the landscape. Roads that follow the ground are graded again.
_GENERATED = "landscape drainage network caves shapes objects"


def _edit(weight, changes):
    def register(make):
        EDITS[make.__name__] = Edit(make, weight, set(changes.split()))
        return make

    return register


def start(terrain):
    """Make a flat terrain the world."""
    terrain.world.landscape = karst.Landscape(relief=25, water=False).replace(
        height={"scale": 150, "octaves": 3},
        landforms=[
            karst.Landform("mountain", center=(20, 40), radius=110, height=60),
            karst.Landform("basin", center=(-50, -40), radius=40, height=12, after_drainage=True),
        ],
        drainage={"enabled": True, "size": 260, "samples": 129, "slope_length": 9},
        rivers={"density": 1.5},
        caves={"enabled": True, "size": 200, "length": 150, "entrances": 1, "depth": 30, "levels": 1, "radius": 2},
    )
    for pit in _PITS:
        floor = on_ground(terrain, pit) - (0, 0, 10)
        terrain.world.sculpt("level", [floor], 10, height=floor[2])
    terrain.add_scatter("boulder", density=150)
    terrain.add_sky()
    settings = terrain.settings
    settings.view_distance, settings.chunk_cells, settings.workers = 40, 16, 2
    settings.palette.parallax = settings.palette.triplanar = False
    settings.erosion.iterations, settings.erosion.resolution = 3, 2


def place(rng):
    return np.array([rng.uniform(-REACH, REACH), rng.uniform(-REACH, REACH)])


def on_ground(terrain, at):
    return np.array([*at, terrain.world.height([at])[0]])


def _path(rng, terrain):
    first = on_ground(terrain, place(rng))
    return [first, first + (rng.uniform(-6, 6), rng.uniform(-6, 6), rng.uniform(-2, 2))]


def _points(*places):
    return [{"name": "", "co": (x, y, 0)} for x, y in places]


def _is_due_for_one_more(rng, items):
    return rng.randrange(_MOST) >= len(items)


def _layer(rng, terrain):
    return rng.choice(terrain.settings.palette.layers).number


def _either_way(rng):
    return rng.choice(["UP", "DOWN"])


def _on_twins(terrain, stroke):
    """The same stroke on a plain world, which knows nothing of Blender, gives the same edits. Returns that world."""
    twin = terrain.world.__copy__()
    stroke(terrain.world)
    stroke(twin)
    return twin


@_edit(12, "edits")
def sculpt(rng, terrain):
    brush, path = rng.choice(_BRUSHES), _path(rng, terrain)
    return _on_twins(terrain, lambda world: world.sculpt(brush, path, 6))


@_edit(5, "edits")
def paint(rng, terrain):
    path, layer, erase = _path(rng, terrain), _layer(rng, terrain), rng.random() < 0.2
    return _on_twins(terrain, lambda world: world.paint(path, 12, layer, erase=erase))


@_edit(1.5, "edits")
def erode(rng, _terrain):
    low = place(rng)
    bpy.ops.karst.erode(low=low, high=low + 30)


@_edit(0.5, _GENERATED)
def add_or_remove_landform(rng, terrain):
    settings = terrain.settings
    forms = settings.landscape.landforms
    if _is_due_for_one_more(rng, forms):
        location = on_ground(terrain, place(rng))
        bpy.ops.karst.add_landform(kind=rng.choice(_LANDFORMS), location=location, radius=rng.uniform(20, 50))
        forms[-1].seed = rng.randrange(1000)  # the operator's own is not repeatable
    else:
        settings.active_landform = rng.randrange(len(forms))
        bpy.ops.karst.remove_landform() if rng.random() < 0.5 else bpy.ops.object.delete()


@_edit(0.5, _GENERATED)
def move_landform(rng, terrain):
    settings = terrain.settings
    if forms := settings.landscape.landforms:
        settings.active_landform = rng.randrange(len(forms))
        choice = rng.random()
        if choice < 0.3:
            bpy.ops.karst.move_landform(direction=_either_way(rng))
        elif choice < 0.5 and len(forms) < _MOST:
            bpy.ops.object.duplicate()
            bpy.context.view_layer.objects.active.location.xy = place(rng)
        else:
            bpy.context.view_layer.objects.active.location.xy = place(rng)


@_edit(0.3, _GENERATED)
def seed(rng, terrain):
    terrain.settings.landscape.seed = rng.randrange(3)


@_edit(1, "voxel_size shapes")
def voxel_size(rng, terrain):
    terrain.settings.voxel_size = rng.choice([1, 1.5, 2])


@_edit(2, "lakes network shapes")
def add_lake(rng, _terrain):
    bpy.ops.karst.add_lake(location=rng.choice(_PITS))


@_edit(1, "lakes network shapes")
def remove_water(rng, terrain):
    lakes = terrain.world._field.waters.lakes
    location = rng.choice(lakes).bottom[:2] if lakes and rng.random() < 0.5 else place(rng)
    bpy.ops.karst.remove_water(location=location, reach=50)


@_edit(0.6, "landscape network shapes palette")
def find_or_clear_water(rng, terrain):
    choice = rng.random()
    if choice < 0.3:
        bpy.ops.karst.find_water()
    elif choice < 0.6:
        bpy.ops.karst.clear_water()
    else:
        terrain.settings.landscape.rivers.automatic = True


def _add_shape(rng, terrain):
    mode, first = rng.choice(["road", "river", "tunnel", "route", "pad"]), place(rng)
    last = first + (rng.uniform(15, 30), rng.uniform(-30, 30))
    if mode == "pad":
        select_only(bpy, box(bpy, on_ground(terrain, first), (6, 6, 3)))
        bpy.ops.karst.add_shape(mode="pad")
    elif mode == "route":
        bpy.ops.karst.route(points=_points(first, last), width=4, grade=30)
    else:
        bpy.ops.karst.draw_curve(mode=mode, points=_points(first, last), width=4)


@_edit(3, "shapes palette objects")
def add_or_remove_shape(rng, terrain):
    settings = terrain.settings
    if _is_due_for_one_more(rng, settings.shapes):
        _add_shape(rng, terrain)
    else:
        settings.active_shape = rng.randrange(len(settings.shapes))
        source = settings.shapes[settings.active_shape].object
        bpy.ops.karst.remove_shape()
        select_only(bpy, source)
        bpy.ops.object.delete()


@_edit(2, "shapes")
def change_shape(rng, terrain):
    settings = terrain.settings
    if shapes := settings.shapes:
        settings.active_shape = rng.randrange(len(shapes))
        item, choice = shapes[settings.active_shape], rng.random()
        if choice < 0.5:
            item.object.location.x += rng.uniform(-8, 8)
        elif choice < 0.65:
            item.enabled = not item.enabled
        elif choice < 0.85:
            bpy.ops.karst.move_shape(direction=_either_way(rng))
        else:
            bpy.ops.karst.update_shape()


@_edit(0.4, "shapes edits objects")
def apply_shape(rng, terrain):
    settings = terrain.settings
    if shapes := settings.shapes:
        settings.active_shape = rng.randrange(len(shapes))
        source = shapes[settings.active_shape].object
        bpy.ops.karst.apply_shape()
        select_only(bpy, source)
        bpy.ops.object.delete()


@_edit(1.5, "rules densities")
def add_or_remove_rule(rng, terrain):
    settings = terrain.settings
    if _is_due_for_one_more(rng, settings.scatter_rules):
        bpy.ops.karst.add_scatter(source=rng.choice(["boulder", "shrub"]))
        settings.scatter_rules[-1].density = 150
    else:
        settings.active_scatter_rule = rng.randrange(len(settings.scatter_rules))
        bpy.ops.karst.remove_scatter()


@_edit(2, "rules")
def change_rule(rng, terrain):
    settings = terrain.settings
    if rules := settings.scatter_rules:
        settings.active_scatter_rule = rng.randrange(len(rules))
        if rng.random() < 0.4:
            bpy.ops.karst.move_scatter(direction=_either_way(rng))
        else:
            rules[settings.active_scatter_rule].density = rng.uniform(50, 300)


@_edit(4, "densities")
def paint_scatter(rng, terrain):
    settings = terrain.settings
    if not settings.scatter_rules:
        return None
    settings.active_scatter_rule = rule = rng.randrange(len(settings.scatter_rules))
    if rng.random() < 0.1:
        bpy.ops.karst.clear_scatter_paint()
        return None
    path, density = _path(rng, terrain), rng.choice([0, 400, None])
    return _on_twins(terrain, lambda world: world.paint_scatter(path, 15, rule, density))


@_edit(0.8, "landscape caves objects")
def change_cave_places(rng, terrain):
    handles = [obj for obj in terrain.object.children if "karst_cave_place" in obj]
    if _is_due_for_one_more(rng, handles):
        location = on_ground(terrain, place(rng)) - (0, 0, 20)
        bpy.ops.karst.add_cave_place(kind=rng.choice(["chamber", "entrance"]), location=location, radius=6)
    elif rng.random() < 0.5:
        rng.choice(handles).location.xy = place(rng)
    else:
        select_only(bpy, rng.choice(handles))
        bpy.ops.object.delete()


@_edit(0.6, "palette edits landscape shapes rules")
def add_or_remove_layer(rng, terrain):
    palette = terrain.settings.palette
    if len(palette.layers) < rng.randrange(4, 10):
        bpy.ops.karst.add_layer()
    else:
        palette.active = rng.randrange(len(palette.layers))
        bpy.ops.karst.remove_layer()


@_edit(1.5, "palette")
def change_layer(rng, terrain):
    palette = terrain.settings.palette
    palette.active = rng.randrange(len(palette.layers))
    if rng.random() < 0.5:
        bpy.ops.karst.move_layer(direction=_either_way(rng))
    else:
        palette.layers[palette.active].tint = rng.random(), rng.random(), rng.random()


@_edit(1, "sky objects")
def change_sky(rng, _terrain):
    if not bpy.ops.karst.remove_sky.poll():
        bpy.ops.karst.add_sky()
    elif rng.random() < 0.15:
        bpy.ops.karst.remove_sky()
    else:
        bpy.context.scene.world.karst_sky.time = rng.uniform(7, 17)
