"""The stamps that come with Karst."""

import numpy as np
import pytest
from paths import ROOT

from karst.core.heightmaps.stamps.brush_image import as_brush_image
from karst.core.heightmaps.stamps.landform_image import as_landform_image
from karst.core.heightmaps.stamps.names import STAMPS

TURNS = np.linspace(0, 2 * np.pi, 360, endpoint=False)


def around(world, radius):
    return world.height(radius * np.column_stack([np.cos(TURNS), np.sin(TURNS)]))


@pytest.mark.parametrize("name", STAMPS)
def test_a_named_stamp_has_a_picture_and_the_height_asked_for_and_leaves_no_edge(flat, name):
    flat.sculpt("stamp", [(0, 0, 0)], 200, image=name, height=80)
    heights = flat.height(np.mgrid[-200:200:2, -200:200:2].reshape(2, -1).T)
    assert np.abs(heights).max() == pytest.approx(80, rel=0.08)
    assert np.abs(around(flat, 199)).max() < 0.2
    assert (ROOT / "panels" / "icons" / f"stamp_{name}.png").is_file()


@pytest.mark.parametrize("name", ["peak", "massif", "range"])
def test_a_mountain_has_ridges_and_its_valleys_drain(flat, name):
    flat.sculpt("stamp", [(0, 0, 0)], 200, image=name, height=100)
    ring = around(flat, 70)
    is_ridge = (ring > np.roll(ring, 1)) & (ring >= np.roll(ring, -1)) & (ring > np.roll(ring, 6) + 2)
    assert is_ridge.sum() >= 6
    image = as_brush_image(name)
    rims = np.min(
        [np.roll(image, (down, across), (0, 1)) for down in (-3, 0, 3) for across in (-3, 0, 3) if down or across],
        axis=0,
    )
    assert (rims - image).max() < 0.04, "no pit"


def test_a_crater_sinks_inside_a_raised_rim(flat):
    flat.sculpt("stamp", [(0, 0, 0)], 100, image="crater", height=20)
    assert around(flat, 5).max() < -18 and around(flat, 50).min() > 5


def test_a_folder_goes_before_a_generated_stamp_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "peak").mkdir()
    (tmp_path / "peak" / "tile.asc").write_text("ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n3 4\n")
    assert as_brush_image("peak").tolist() == [[0.25, 0.5], [0.75, 1]]


def test_large_images_are_averaged_down():
    stripes = np.tile([1.0, 3.0], (1027, 1026))
    stripes[:, :1026] *= 2
    small = as_brush_image(stripes)
    assert small.shape == (256, 513) and (small[:, :256] == 1).all() and (small[:, 257:] == 0.5).all()
    levels = as_landform_image(stripes).levels
    assert levels.shape == (513, 1026) and levels[0, 0] > levels[0, -1] and np.ptp(levels[:, 4:500]) <= 1
