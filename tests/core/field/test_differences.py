import numpy as np
import pytest
from scenery import drained

from karst import Landform, Landscape, World
from karst.core.drainage.sketch import Sketcher
from karst.core.field.differences import changed_ground
from karst.core.field.material.shown_mask import ShownMask

HILL = Landform("mountain", (-60, 0), radius=50, height=40)
MESA = Landform("plateau", (-30, 0), radius=50, height=20, blend="replace")
FAR = Landform("crater", (200, 200), radius=30, height=10)
X, Y = np.meshgrid(*[np.linspace(-300, 300, 301)] * 2)


def field_of(*forms, **settings):
    return World(Landscape.preset("hills").replace(landforms=forms, **settings))._field


def covered(before, after):
    """The share of the places that the boxes cover, which must hold every change."""
    is_covered = np.zeros(X.shape, bool)
    for (x0, y0, _), (x1, y1, _) in changed_ground(before, after):
        is_covered |= (x0 <= X) & (x1 >= X) & (y0 <= Y) & (y1 >= Y)
    differs = before.heights(X, Y) != after.heights(X, Y)
    assert differs.any() and not differs[~is_covered].any()
    return is_covered.mean()


@pytest.mark.parametrize(
    "forms",
    [(HILL.replace(center=(0, 90)), MESA, FAR), (MESA, HILL, FAR), (HILL, FAR), (HILL, HILL, MESA, FAR)],
    ids=["moved", "reordered", "deleted", "duplicated"],
)
def test_a_change_to_landforms_lies_within_their_boxes(forms):
    before, after = field_of(HILL, MESA, FAR), field_of(*forms)
    assert covered(before, after) < 0.3
    assert changed_ground(before, after)[:, 1, 0].max() < 150, "the crater has not changed"


def test_a_sketch_lies_within_its_boxes():
    before = drained()._field
    land = before.landscape.replace(landforms=[*before.landscape.landforms, HILL])
    sketch = Sketcher(before.drained, before.landscape).sketch(land)
    assert covered(before, before.with_drained(sketch)) < 0.3


def test_other_changes_may_show_anywhere():
    field = field_of(HILL)
    assert changed_ground(field, field_of(HILL, relief=77)) is None
    assert changed_ground(field, field.showing(ShownMask("wetness", 1, 3))) is None
    old = drained()._field
    assert changed_ground(old, old.with_drained(drained(age=0.3)._field.drained)) is None
