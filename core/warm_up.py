"""Running every kernel once, on a tiny world, so that it is compiled before it is needed."""

from collections.abc import Iterator


def stages() -> Iterator[str]:
    """Does the work in pieces, naming each before it starts. All that streaming needs comes first."""
    yield "Loading Numba"
    import numpy as np

    from .field.edits import Edits
    from .field.landscape import Landscape
    from .field.shapes import Shapes
    from .formats.records import edit_records
    from .shaping.making import make_shape
    from .shaping.options import ShapeOptions
    from .shaping.parts import Geometry
    from .streaming.batch import batch_of
    from .streaming.style import Style
    from .streaming.view import View
    from .streaming.whole import mesh_view
    from .world import World

    world = World(Landscape())
    yield "Compiling the landscape"
    world._field.heights(np.zeros(1), np.zeros(1))
    yield "Compiling caves"
    world.sample([0, 0, 0])
    yield "Compiling the mesher"
    batch_of(mesh_view(world._field, View(40, 0.5, 2, 16), np.zeros(3), 1), world.landscape, Style())
    yield ""
    for kind in "build", "raise", "roughen":
        world.sculpt(kind, [0, 0, 0], 1, material=0)
        yield ""
    edit_records(world._field.edits)
    world._field.edits.changed_boxes(Edits())
    world.raycast([0, 0, 9], [0, 0, -1])
    yield ""
    triangle = Geometry(np.eye(3) * 4, np.array([[0, 1, 2]], np.int32))
    shapes = Shapes(make_shape(world._field, "", triangle, ShapeOptions()))
    world._field.with_edits(Edits(shapes=shapes)).sample(np.zeros((1, 3)))
    yield ""
    world.sculpt("erode", [0, 0, 0], 8)
