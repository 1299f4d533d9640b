"""Loading every kernel before it is needed, which on a new machine means compiling it."""

from collections.abc import Iterator


def stages() -> Iterator[str]:
    """Does the work in pieces, naming each before it starts. All that streaming needs comes first."""
    yield "Loading Numba"
    import numpy as np

    from .chunks.cpu_builder import build_chunks
    from .chunks.plan import plan_chunks
    from .field.edits.edits import Edits
    from .field.program import OPCODES
    from .settings.landscape import Landscape
    from .settings.shapes import ShapeOptions
    from .shapes.build import make_shape
    from .shapes.geometry import Geometry
    from .world import World
    from .worldfile.records import edit_records

    world = World(Landscape.preset())
    yield "Compiling the landscape"
    _ = world._field.program
    yield "Compiling the mesher"
    plan_chunks.load()
    build_chunks.load()
    yield ""
    for opcode in OPCODES.values():
        opcode.routine.load()
        yield ""
    for kind in "build", "raise", "roughen":
        world.sculpt(kind, [0, 0, 0], 1, material=0)
        yield ""
    edit_records(world._field.edits)
    world._field.edits.changed_boxes(Edits())
    world.raycast([0, 0, 9], [0, 0, -1])
    yield ""
    triangle = Geometry(np.eye(3) * 4, np.array([[0, 1, 2]], np.int32))
    make_shape(world._field, "", triangle, ShapeOptions())
    yield ""
    world.sculpt("erode", [0, 0, 0], 8)
