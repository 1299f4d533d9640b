"""Running every kernel once, on a tiny world, so that it is compiled before it is needed."""

from collections.abc import Iterator


def stages() -> Iterator[str]:
    """Does the work in pieces, naming each before it starts. All that streaming needs comes first."""
    yield "Loading Numba"
    import numpy as np

    from .chunks.mesh_buffers import buffers_of
    from .chunks.style import VertexStyle
    from .field.edits.edits import Edits
    from .field.edits.shape_stack import Shapes
    from .settings.landscape import Landscape
    from .settings.shapes import ShapeOptions
    from .settings.streaming import LodSettings
    from .shapes.build import make_shape
    from .shapes.geometry import Geometry
    from .streaming.blocking import mesh_view
    from .world import World
    from .worldfile.records import edit_records

    world = World(Landscape())
    yield "Compiling the landscape"
    world._field.heights(np.zeros(1), np.zeros(1))
    yield "Compiling caves"
    world.sample([0, 0, 0])
    yield "Compiling the mesher"
    buffers_of(mesh_view(world._field, LodSettings(40, 0.5, 2, 16), np.zeros(3), 1), world.landscape, VertexStyle())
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
