"""Run inside a windowed Blender at 1080p: reads every panel of the sidebar, and works its special fields by mouse."""

import collections

import bpy
from mathutils import Vector
from screen_reader import choose, click_on, find, open_only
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
    wait,
)


class Watched:
    """A real layout, which notes the label, the owner and the name of each field that is drawn in it."""

    def __init__(self, layout, fields):
        vars(self).update(layout=layout, fields=fields)

    def __setattr__(self, name, value):
        setattr(self.layout, name, value)

    def __getattr__(self, name):
        def call(*arguments, **keywords):
            if name == "prop":
                owner, member = arguments
                label = keywords.get("text", "").strip() or owner.bl_rna.properties[member].name
                self.fields.append((label, owner, member))
            result = getattr(self.layout, name)(*arguments, **keywords)
            return Watched(result, self.fields) if isinstance(result, bpy.types.UILayout) else result

        return call


def read_panels():
    """Draws every panel with all of its sections open, and returns the fields under each top-level one."""
    sidebar, fields = module("panels.sidebar.order"), collections.defaultdict(list)
    parts = [part for part in vars(sidebar).values() if hasattr(part, "section")]

    def draw(menu, _context):
        for panel in sidebar.PANELS:
            layout = Watched(menu.layout.column(), fields[getattr(panel, "bl_parent_id", panel.__name__)])
            panel.show(None, layout, terrain().object)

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
    assert len(fields) == 10 and all(fields.values()), "each panel was read"
    for panel, found in fields.items():
        labels = collections.Counter(label for label, *_ in set(found))
        assert max(labels.values()) == 1, (panel, [label for label, count in labels.items() if count > 1])
        for label, owner, member in found:
            is_own = type(owner).__name__.startswith("Karst")
            assert not (is_own and module("scene.properties.generate").is_off(owner, member)), f"{label} shows a code"
            assert member != "layer", "a layer is chosen by its number"
    assert (yield from find("Performance"))["y"] > view()[1].y + 20, "the last panel is whole on the screen"


def limiting():
    yield from open_only("Materials")
    yield from click_on("Cobbles", up=35)  # its picture
    assert terrain().settings.palette.active == 5
    yield from click_on("Biomes")
    yield from wait(0.5)
    for _ in range(10):
        yield from scroll("WHEELDOWNMOUSE")
    rule = terrain().settings.landscape.biomes.grass
    before = module("panels.sidebar.limits").used_limits(rule)
    yield from choose("Add Limit", "Northness Min")
    assert set(module("panels.sidebar.limits").used_limits(rule)) == {*before, "northness_min"}
    yield from screenshot("sidebar-limits")
    yield from click_on("Clearing", right=40)
    assert rule.clearing == 100
    yield from send("MOUSEMOVE")
    yield from press("Z", ctrl=True)
    rule = terrain().settings.landscape.biomes.grass
    assert rule.clearing == 0
    yield from choose("Clearing", "Cobbles", right=100, up=25)
    assert rule.layer == 5
    for _ in range(12):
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
    assert "erosion" in module("panels.open_panels").open_in(view()[0])
    assert module("panels.sidebar.erosion").erosion_pictures.result(terrain().object.session_uid)
    yield from screenshot("sidebar-erosion")
    yield from open_only("Landscape")


def boxing():
    yield from open_only("Export")
    assert module("panels.open_panels").open_in(view()[0]) == {"export"}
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
