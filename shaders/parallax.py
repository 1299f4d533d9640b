"""Parallax occlusion on the dominant plane.

The march is unrolled: Blender 4.5 has no loops in shaders, and Cycles skips one whose length varies.
The view angle sets the size of a step instead, and steps past the bottom change nothing.
"""

from collections.abc import Callable

from .graph.library import shared_group
from .graph.nodes import Node, Socket, call, inputs, math, mix, outputs, ramp, vector
from .graph.ordering import after

_GRAZING = 0.25  # the cosine below which the shift stops growing


@shared_group("Karst Parallax")
def parallax() -> None:
    """Shifts a position to where the view meets a height below the surface"""
    position, normal, view, depth, height, fewest, most, reach = inputs(
        {
            "Position": (0, 0, 0),
            "Normal": (0, 0, 1),
            "View": (0, 0, 1),
            "Depth": 0.1,
            "Height": 1.0,
            "Min Steps": 4.0,
            "Max Steps": 8.0,
            "Fade Distance": 40.0,
        }
    )
    x, y, z = abs(normal)
    flatter = math("MAXIMUM", x, y)
    along_z = z > flatter
    along_x = (1 - along_z) * (x > y)
    # Where two planes are about equal the heights would jump from one to the other, so depth fades.
    clarity = ramp(
        math("MAXIMUM", flatter, z) - math("MAXIMUM", math("MINIMUM", x, y), math("MINIMUM", flatter, z)), 0, 0.15
    )
    nearness = ramp(Node("CameraData")["View Distance"], reach, reach * 0.5)
    facing = view.dot(normal)
    ray = (normal * facing - view) * (depth * clarity * nearness / math("MAXIMUM", facing, _GRAZING))
    across, up = vector(1 - along_x, along_x), vector(0, along_z, 1 - along_z)
    outputs(
        {
            "Position": ray.scaled(1 - height, position),
            "Ray": ray,
            "UV": vector(position.dot(across), position.dot(up)),
            "UV Ray": vector(ray.dot(across), ray.dot(up)),
            "Step": math("DIVIDE", 1, mix(most, math("MINIMUM", fewest, most), abs(facing))),
        }
    )


@shared_group("Karst Parallax Step")
def _step() -> None:
    """Adds to Travelled the part of one step that the ray spends above the heights"""
    travelled, clearance, sunk, reached, step = inputs(
        {"Travelled": 0.0, "Clearance": 0.0, "Sunk": 0.0, "Reached": 0.0, "Step": 0.125}
    )
    left = sunk - reached
    # A clearance of 0 marks a ray that has landed: it makes this share and the next clearance 0.
    share = clearance / (clearance - math("MINIMUM", left, 0))
    outputs({"Travelled": share.scaled(step, travelled), "Clearance": math("MAXIMUM", left, 0) * (clearance > 0)})


def march(rays: Node, sunk_at: Callable[[Socket], Socket], steps: int) -> Socket:
    """How far along `rays` the view lands, given how far the heights lie below the top, from 0 to 1."""
    travelled: Socket | float = 0.0
    clearance = sunk_at(rays["UV"])
    for count in range(1, steps + 1):
        reached = after(clearance, rays["Step"]) * count
        sunk = sunk_at(rays["UV Ray"].scaled(reached, rays["UV"]))
        travelled, clearance = call(_step(), travelled, clearance, sunk, reached, rays["Step"])
    assert isinstance(travelled, Socket)
    return travelled
