"""Small jobs that between them call every kernel that the tools use, so that Numba compiles it for their types."""

import numpy as np

from ..field.edits.edits import Edits
from ..settings.landscape import Landscape
from ..settings.shapes import ShapeOptions
from ..shapes.build import make_shape
from ..shapes.geometry import Geometry
from ..world import World
from ..worldfile.edit_records import edit_records


def _flat() -> World:
    return World(Landscape.preset("flat"))


def sculpt() -> None:
    world = _flat()
    for kind in "build", "raise", "roughen":
        world.sculpt(kind, [0, 0, 0], 1, material=0, rock=True)
    edit_records(world._field.edits)
    world._field.edits.changed_boxes(Edits())
    world.raycast([0, 0, 9], [0, 0, -1])


def shape_by_meshes() -> None:
    corners = np.vstack([np.zeros(3), np.eye(3) * 4])
    tetrahedron = Geometry(corners, np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]], np.int32))
    for mode in "project", "add":
        make_shape(_flat()._field, "", tetrahedron, ShapeOptions(mode))


def shape_by_curves() -> None:
    path = Geometry(np.array([[(0, 0, 0, 1, 0), (4, 0, 0, 1, 0)]], np.float64))
    for mode in "road", "tunnel":
        make_shape(_flat()._field, "", path, ShapeOptions(mode))
    make_shape(_flat()._field, "", path, ShapeOptions("road", drape=True))


def erode() -> None:
    _flat().sculpt("erode", [0, 0, 0], 8)


EXERCISES = sculpt, shape_by_meshes, shape_by_curves, erode
