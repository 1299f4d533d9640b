"""The overlays, drawn offscreen, and the settings that Solid view is given."""

import math

import numpy as np
import pytest

import karst
from karst.scene.common.framing import look_from
from karst.scene.common.shading import suit_shading
from karst.scene.common.viewports import leading_viewport
from karst.scene.runtime.registry import live_terrain_of

SIZE, WIDTH = 128, 32  # pixels, and the metres that they span
METRES = ((np.arange(SIZE) + 0.5) / SIZE - 0.5) * WIDTH  # of each pixel from the middle
FROM_MIDDLE = np.hypot(METRES[:, None], METRES)
RADIUS = 12
ORIGIN = 0, 0, 0


@pytest.fixture(scope="module")
def gpu():
    import bpy
    import gpu

    if hasattr(gpu, "init"):
        gpu.init()
    else:
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        bpy.context.scene.render.engine = "BLENDER_WORKBENCH"
        bpy.context.scene.render.resolution_percentage = 1
        bpy.context.scene.display.render_aa = "OFF"
        bpy.ops.render.render()
    return gpu


@pytest.fixture
def viewport(gpu, bpy):
    viewport = leading_viewport()
    # Once the command has opened a .blend without its interface, Blender keeps the viewport from test to test.
    viewport.space.overlay.show_overlays = True
    area = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(area=area, region=viewport.region):
        yield viewport


@pytest.fixture
def dome(viewport, terrain):
    terrain.settings.view_distance = 32
    terrain.world.sculpt("build", [ORIGIN], RADIUS)
    terrain.build(ORIGIN)
    return terrain


@pytest.fixture
def picture(gpu, bpy, viewport):
    """Gives the opacity of each pixel that `draw` covers, bottom row first."""

    def picture(draw, size, view, projection):
        offscreen = gpu.types.GPUOffScreen(*size)
        with offscreen.bind(), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
            framebuffer = gpu.state.active_framebuffer_get()
            framebuffer.clear(color=(0, 0, 0, 0), depth=1)
            gpu.matrix.load_matrix(view)
            gpu.matrix.load_projection_matrix(projection)
            draw()
            pixels = framebuffer.read_color(0, 0, *size, 4, 0, "UBYTE")
        offscreen.free()
        pixels.dimensions = size[0] * size[1] * 4
        return np.array(pixels).reshape(size[1], size[0], 4)[..., 3] / 255

    return picture


@pytest.fixture
def ground(bpy, picture):
    """Gives the overlays on the ground, in an orthographic view from above or from the south."""
    from mathutils import Matrix

    from karst.panels.overlays.optional import draw_on_ground

    def ground(side=False, middle=ORIGIN):
        bpy.context.view_layer.update()
        view = (Matrix.Translation(middle) @ Matrix.Rotation(math.pi / 2 * side, 4, "X")).inverted()
        return picture(draw_on_ground, (SIZE, SIZE), view, Matrix.Diagonal((2 / WIDTH, 2 / WIDTH, -0.01, 1)))

    return ground


def lines_in(column):
    """The place of each line in metres, and its ink."""
    runs = np.split(np.arange(SIZE), np.flatnonzero(np.diff(column > 0)) + 1)
    return np.transpose([(np.average(METRES[run], weights=column[run]), column[run].sum()) for run in runs[1::2]])


@pytest.mark.graphics
def test_contours_lie_at_their_heights_in_the_terrains_space(dome, ground):
    overlays = dome.object.karst_overlays
    assert not ground().any()
    overlays.contours, overlays.contour_interval = True, 2
    heights, ink = lines_in(ground(side=True)[:, SIZE // 2])
    is_on_dome = (heights > 1) & (heights < 11)
    assert heights[is_on_dome] == pytest.approx([2, 4, 6, 8, 10], abs=0.05)
    assert ink[is_on_dome][4] > 2 * ink[is_on_dome][:4].max()
    assert not ground()[FROM_MIDDLE > RADIUS + 2].any(), "level ground at a contour's height is left clear"

    dome.object.location, dome.object.scale = (50_000, 0, 0.7), (-1, 1, 1.2)
    heights, _ = lines_in(ground(side=True, middle=(50_000, 0, 0))[:, SIZE // 2])
    assert heights[(heights > 2) & (heights < 14)] == pytest.approx(0.7 + 1.2 * np.arange(2, 11, 2), abs=0.05)
    overlays.contour_interval = 0.1
    assert not ground(side=True, middle=(50_000, 0, 0))[METRES > 2].any(), "crowded lines fade out"


@pytest.mark.graphics
def test_only_steep_ground_is_tinted(dome, ground, viewport):
    overlays = dome.object.karst_overlays
    overlays.walkable_slope = True
    for overlays.max_slope, stretch, dome.settings.smooth_shading in (45, 1, True), (30, 1, False), (45, 2, True):
        dome.object.scale.z = stretch
        dome.build(ORIGIN)
        start = RADIUS * math.sin(math.atan(math.tan(math.radians(overlays.max_slope)) / stretch))
        tint = ground()
        assert tint[(start + 0.7 < FROM_MIDDLE) & (FROM_MIDDLE < RADIUS - 1)].all()
        assert not tint[(start - 0.7 > FROM_MIDDLE) | (FROM_MIDDLE > RADIUS + 2)].any()
    viewport.space.overlay.show_overlays = False
    assert not ground().any()


@pytest.mark.graphics
def test_the_overlay_follows_the_ground_within_its_budget_and_is_freed(bpy, dome, ground, monkeypatch):
    from karst.panels.overlays import ground as ground_overlay
    from karst.panels.overlays.ground_batches import copies

    dome.object.karst_overlays.walkable_slope = True
    ground(middle=(1000, 0, 0))
    assert not any(copy.batch for copy in copies.values())
    with monkeypatch.context() as patch:
        patch.setattr(ground_overlay, "UPLOAD_TRIANGLES", 1)
        for count in 1, 2:
            ground()
            assert sum(bool(copy.batch) for copy in copies.values()) == count
    assert ground().any()

    bpy.ops.karst.section_view()
    bpy.context.object.location, bpy.context.object.scale = (0, 0, -4), (15, 15, 15)
    while dome.tick(ORIGIN):
        pass
    assert not ground(side=True).any(), "the dome is cut away, and the walls of the cut are not ground"
    assert copies.keys() == {slot.mesh_version for slot in live_terrain_of(dome.object).display.shown.values()}
    dome.object.karst_overlays.walkable_slope = False
    ground()
    assert not copies


@pytest.mark.graphics
def test_the_figure_is_as_tall_as_a_person_and_stands_on_the_ground(bpy, terrain, viewport, picture):
    from bpy_extras.view3d_utils import location_3d_to_region_2d
    from mathutils import Matrix

    from karst.panels.overlays.figure_placement import draw_at_3d_cursor, draw_under_mouse

    terrain.object.scale = 3, 3, 3
    look_from(viewport, (0, -20, 1), (0, 0, 0.9))
    viewport.view.update()
    region, live = viewport.region, live_terrain_of(terrain.object)
    size = region.width, region.height
    to_clip = Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / size[0], 2 / size[1], 1, 1))
    feet, head = (location_3d_to_region_2d(region, viewport.view, (0, 0, z)) for z in (0, 1.8))
    window_to_clip = to_clip @ Matrix.Translation((-region.x, -region.y, 0))
    mouse = feet.x + region.x, feet.y + region.y
    for draw, projection in (
        (lambda: draw_at_3d_cursor(bpy.context, live), to_clip),
        (lambda: draw_under_mouse(bpy.context, live, mouse), window_to_clip),
    ):
        rows = np.flatnonzero((picture(draw, size, Matrix(), projection) > 0.9).any(axis=1))
        assert head.y - feet.y > 80 and (rows[0], rows[-1] + 1) == pytest.approx((feet.y, head.y), abs=1.5)


def test_the_figure_drops_from_a_roof_to_the_floor_and_reads_its_slope(terrain):
    from karst.panels.overlays.figure_placement import footing, slope_at

    terrain.world.sculpt("dig", [(0, 0, -20)], 10)
    field = live_terrain_of(terrain.object).state.field
    floor = footing(field, np.array([5, 0, -20 + math.sqrt(75)]))
    assert floor == pytest.approx((5, 0, -20 - math.sqrt(75)), abs=0.4)
    assert slope_at(field, np.eye(4), floor) == pytest.approx(30, abs=3)
    assert slope_at(field, np.diag([1, 1, 3, 1]), floor) == pytest.approx(60, abs=3)
    assert slope_at(field, np.eye(4), np.array([0, 0, -20.0])) is None


def test_overlays_are_saved(bpy, terrain, tmp_path):
    terrain.object.karst_overlays.contours = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    overlays = karst.terrains()[0].object.karst_overlays
    assert (overlays.contours, overlays.walkable_slope, overlays.figure) == (True, False, False)


def test_solid_view_is_suited_only_where_it_has_the_defaults_and_cave_lighting_puts_it_back(bpy, terrain):
    from karst.scene.common.cave_lighting import start_cave_lighting, stop_cave_lighting

    space = leading_viewport().space
    shading = space.shading
    assert shading.selected_studio_light.name == "Karst.sl" and shading.show_cavity
    assert shading.selected_studio_light.solid_lights[0].direction[0] < -0.5
    suited = shading.curvature_valley_factor
    start_cave_lighting(space)
    suit_shading()
    assert shading.curvature_valley_factor > suited
    stop_cave_lighting(space)
    assert shading.studio_light == "Karst.sl" and shading.show_cavity and shading.curvature_valley_factor == suited

    shading.studio_light, shading.color_type, shading.show_cavity = "rim.sl", "OBJECT", False
    shading.type = "MATERIAL"
    suit_shading()
    assert shading.type == "MATERIAL"
    shading.type = "SOLID"
    assert (shading.studio_light, shading.color_type, shading.show_cavity) == ("rim.sl", "OBJECT", False)
