"""The manual's pictures of rivers, lakes and roads."""

from collections.abc import Iterator

import numpy as np
from sheets import render_sheet
from staging import aim, new_scene, on_ground


def rivers() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("valley", 0, sun_heading=-40)
        terrain.settings.render_detail = 3
        aim((-1150, -1050, 330), (-150, -150, -90))
        yield
        river = min(terrain.world.rivers(), key=lambda each: np.hypot(*(each.points[:, :2] - (-470, -90)).T).min())
        steps = river.points[:-8, 2] - river.points[8:, 2]
        fall = river.points[steps.argmax() + 4]
        below = river.points[min(steps.argmax() + 17, len(river.points) - 1)]
        aim(on_ground(terrain, below[0] + 7, below[1], 5), fall)
        yield

    render_sheet("rivers", 2, 640, 400, shots())


def reservoir() -> None:
    def shots() -> Iterator[None]:
        terrain = new_scene("valley", 0, sun_heading=-50)
        terrain.settings.render_detail = 3
        world = terrain.world
        world.sculpt("level", [(515, 1075, -34), (760, 800, -34)], 40, height=-34)
        world.add_lake((850, 1150), -37)
        terrain.draw("river", [(470, 1420), (560, 1370), (610, 1290), (700, 1260), (760, 1230)], width=6)
        terrain.draw("road", world.route((715, 1400), (330, 1560)))
        aim((1250, 700, 420), (640, 1270, -30))
        yield
        aim(on_ground(terrain, 690, 1272, 4), (790, 1200, -40))
        yield

    render_sheet("reservoir", 2, 640, 400, shots())
