"""Run inside a windowed Blender at 1080p: reads every panel of the sidebar, and works its special fields by mouse."""

import collections
import re

import bpy
from mathutils import Vector
from screen_reader import choose, click_on, find, open_only, wait
from window_driver import (
    at_place,
    click,
    in_view,
    module,
    press,
    previews_drawn,
    run,
    screenshot,
    send,
    settled,
    terrain,
    view,
)


def fields_in(items):
    for item in items:
        if "rna" in item:
            yield item
        yield from fields_in(item.get("items", ()))


def read_panels():
    """Draws every panel with all of its sections open, and returns the fields under each top-level one."""
    sidebar, fields = module("panels.sidebar"), collections.defaultdict(list)
    parts = [part for part in vars(sidebar).values() if hasattr(part, "section")]

    def draw(menu, _context):
        for panel in sidebar.PANELS:
            layout = menu.layout.column()
            layout.use_property_split = True
            panel.show(None, layout, terrain().object)
            fields[getattr(panel, "bl_parent_id", panel.__name__)] += fields_in(layout.introspect())

    section = module("panels.base").section
    for part in parts:
        part.section = lambda layout, *_, **__: layout.column()
    with in_view():
        bpy.context.window_manager.popover(draw)
    yield
    yield from press("ESC")
    for part in parts:
        part.section = section
    return fields


def naming():
    fields = yield from read_panels()
    assert len(fields) == 9 and sum(map(len, fields.values())) > 200
    for panel, found in fields.items():
        paths = {re.match(r"(\w+)\.(\w+)", field["rna"]).groups() for field in found}
        classes = {each.__name__: each for each in module("addon")._CLASSES}
        names = [classes[owner].bl_rna.properties[name].name for owner, name in paths if owner in classes]
        assert not (twice := [name for name, count in collections.Counter(names).items() if count > 1]), (panel, twice)
        assert not {"layer", "workers", "collision", "island_radius", "min_height"} & {
            name for owner, name in paths if owner != "KarstSettings" or name != "collision"
        }, "a number that stands for something else"
    assert (yield from find("Performance"))["y"] > view()[1].y + 100, "all the panels fit the screen"


def limiting():
    yield from open_only("Materials")
    yield from click_on("Cobbles", up=35)  # its picture
    assert terrain().settings.palette.active == 5
    yield from click_on("Biomes")
    yield from wait(0.5)
    for _ in range(12):
        yield from scroll("WHEELDOWNMOUSE")
    rule = terrain().settings.landscape.biomes.grass
    before = module("panels.limits").used_limits(rule)
    yield from choose("Add Limit", "Northness Min")
    assert set(module("panels.limits").used_limits(rule)) == {*before, "northness_min"}
    yield from screenshot("sidebar-limits")
    yield from click_on("Clearing", right=40)
    assert rule.clearing == 100
    yield from send("MOUSEMOVE")
    yield from press("Z", ctrl=True)
    rule = terrain().settings.landscape.biomes.grass
    assert rule.clearing == 0
    yield from choose("Clearing", "Cobbles", right=100, up=25)
    assert rule.layer == 5
    for _ in range(20):
        yield from scroll("WHEELUPMOUSE")


def scroll(key):
    sidebar = next(region for region in view()[0].regions if region.type == "UI")
    yield from at_place({"x": sidebar.x + 20, "y": sidebar.y + 400}, key)


def eroding():
    yield from open_only("Sculpt and Paint")
    yield from click_on("Erosion")
    yield from wait(0.5)
    yield from click_on("Place the Square")
    yield from click((100, -150))
    assert (bpy.context.scene.cursor.location.xy - Vector((100, -150))).length < 15
    yield from choose("Kind of Weather", "Torrents")
    assert terrain().settings.erosion.talus_angle == 48
    yield from previews_drawn()
    assert "erosion" in module("panels.regions").open_in(view()[0])
    assert module("panels.erosion").erosion_pictures.result(terrain().object.session_uid)
    yield from screenshot("sidebar-erosion")


def boxing():
    yield from open_only("Export")
    assert module("panels.regions").open_in(view()[0]) == {"export"}
    bake = yield from find("Bake Terrain")
    for has_box in True, False:
        yield from click_on("Show as Box")
        yield from previews_drawn()
        assert bool(terrain().object.karst_export.box) == has_box
        assert abs((yield from find("Bake Terrain"))["y"] - bake["y"]) <= 1, "no button moves"


def steps():
    bpy.context.preferences.view.show_tooltips = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    yield from press("ESC")
    with in_view():
        bpy.ops.karst.new_level("EXEC_DEFAULT", True, preset="hills", size=2000)
    settings = terrain().settings
    settings.split_factor, settings.view_distance = 0.5, 4000
    view()[0].spaces.active.shading.show_cavity = False
    yield from settled()
    terrain().add_scatter("pine", density=0.1)
    terrain().draw("road", [(0, 0), (60, 20)])
    with in_view():
        bpy.ops.karst.add_landform("EXEC_DEFAULT", True, kind="mountain")
        bpy.ops.karst.add_rule()
    settings.palette.layers[0].source = "images"
    yield from settled()
    for step in naming, limiting, eroding, boxing:
        yield from step()


run(steps())
