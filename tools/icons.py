"""Draws the toolbar icons, each a cross-section of the ground, into panels/icons.

Run it with `python3 tools/icons.py`.
"""

import math
from collections.abc import Callable, Iterator
from pathlib import Path

Point = tuple[float, float]
Colour = tuple[int, int, int, int]
Triangle = tuple[tuple[Point, Point, Point], Colour]
Profile = Callable[[float], float]

GROUND = (229, 229, 229, 255)
RED = (255, 150, 135, 255)
BLUE = (135, 200, 255, 255)
YELLOW = (255, 225, 120, 255)
GREEN = (150, 225, 130, 255)
_STEPS = 36


def band(low: Profile, high: Profile, colour: Colour, left: float = -1, right: float = 1) -> Iterator[Triangle]:
    for step in range(_STEPS):
        a, b = (left + (right - left) * each / _STEPS for each in (step, step + 1))
        yield ((a, low(a)), (b, low(b)), (b, high(b))), colour
        yield ((a, low(a)), (b, high(b)), (a, high(a))), colour


def ground(top: Profile, crust: Colour = GROUND) -> list[Triangle]:
    return [*band(lambda _: -0.9, lambda x: top(x) - 0.22, GROUND), *band(lambda x: top(x) - 0.22, top, crust)]


def disc(x: float, y: float, radius: float, colour: Colour) -> list[Triangle]:
    def half(at: float) -> float:
        return math.sqrt(max(radius**2 - (at - x) ** 2, 0))

    return list(band(lambda at: y - half(at), lambda at: y + half(at), colour, x - radius, x + radius))


def arrow(base: float, tip: float, colour: Colour) -> list[Triangle]:
    return [(((-0.32, base), (0.32, base), (0, tip)), colour)]


def tree(x: float, height: float) -> list[Triangle]:
    foot, half = -0.6, height / 3.6
    tiers = [
        (foot + height * low, foot + height * high, half * wide) for low, high, wide in ((0.1, 0.7, 1), (0.45, 1, 0.75))
    ]
    trunk = band(lambda _: foot, lambda _: foot + 0.2, GREEN, x - 0.06, x + 0.06)
    return [*trunk, *((((x - wide, low), (x + wide, low), (x, high)), GREEN) for low, high, wide in tiers)]


def bump(x: float) -> float:
    return math.exp(-5 * x * x)


def dent(x: float, radius: float) -> float:
    return math.sqrt(max(radius**2 - x * x, 0))


def winding(colour: Colour, swing: float, rate: float, half: float = 0.22) -> list[Triangle]:
    """A strip that winds up the icon, and narrows."""

    def edge(side: float) -> Profile:
        return lambda y: (swing * math.sin(rate * y) + side * half * 1.5) * (0.7 - 0.45 * y)

    turned = band(edge(1), edge(-1), colour, -0.9, 0.85)
    return [((a[::-1], b[::-1], c[::-1]), colour) for (a, b, c), _ in turned]


def icons() -> dict[str, list[Triangle]]:
    plain = ground(lambda _: -0.35)
    drop: list[Triangle] = [*disc(0, 0.15, 0.33, YELLOW), (((-0.29, 0.3), (0.29, 0.3), (0, 0.95)), YELLOW)]
    lake = [
        *band(lambda x: 0.3 - dent(x, 0.8), lambda _: 0.15, BLUE, -0.78, 0.78),
        *ground(lambda x: 0.3 - dent(x, 0.8)),
    ]
    return {
        "dig": ground(lambda x: 0.25 - dent(x, 0.68)) + disc(0, 0.27, 0.5, RED),
        "build": disc(0, 0.15, 0.62, RED) + plain,
        "smooth": ground(lambda x: 0.1 + 0.28 * math.sin(2.8 * x), RED),
        "flatten": [*ground(lambda x: min(bump(x / 1.6) - 0.55, 0.1)), *band(lambda _: 0.22, lambda _: 0.48, RED)],
        "roughen": ground(lambda x: 0.55 * abs((x * 3) % 2 - 1) - 0.1, RED),
        "restore": [
            *ground(lambda x: -0.1 - dent(x, 0.55)),
            *band(lambda x: -0.05 - dent(x, 0.45), lambda _: -0.05, RED, -0.45, 0.45),
            *arrow(0.75, 0.15, RED),
        ],
        "raise": ground(lambda x: 0.85 * bump(x) - 0.55, BLUE) + arrow(0.5, 1, BLUE),
        "lower": ground(lambda x: 0.2 - 0.75 * bump(x), BLUE) + arrow(0.75, 0.15, BLUE),
        "soften": ground(lambda x: 0.6 * bump(x / 2) - 0.3, BLUE),
        "level": ground(lambda x: max(min(2.2 - 2.8 * abs(x), 0.4), -0.55), BLUE),
        "ramp": ground(lambda x: 0.62 * x + 0.05, BLUE),
        "terrace": ground(lambda x: 0.5 * min(math.floor((x + 1) * 1.5), 2) - 0.35, BLUE),
        "stamp": ground(lambda x: max(0.9 - 2.2 * abs(x + 0.25), 0.4 - 2 * abs(x - 0.45), -0.55), BLUE),
        "erode": ground(lambda x: 0.75 - 0.9 * abs(x) - max(0.5 - 3 * abs(abs(x) - 0.4), 0), BLUE),
        "paint": [*plain, *band(lambda _: -0.57, lambda _: -0.35, YELLOW, -0.65, 0.65), *drop],
        "erase": [
            *ground(lambda _: -0.35, YELLOW),
            *band(lambda _: -0.57, lambda x: 0.6 - 0.2 * x, GROUND, -0.35, 0.35),
        ],
        "pick": ground(lambda _: -0.35, YELLOW) + arrow(0.35, -0.25, GROUND) + disc(0, 0.62, 0.3, YELLOW),
        "scatter": ground(lambda _: -0.6) + tree(-0.4, 1.55) + tree(0.52, 1.1),
        "draw_road": ground(lambda x: max(min(-0.9 * x - 0.75, 0.7), -0.35) if x < 0.5 else 0.1 - 0.9 * x)
        + list(band(lambda _: -0.35, lambda _: -0.05, YELLOW, -0.45, 0.5)),
        "route": [*ground(lambda x: 0.95 - 1.7 * abs(x)), *winding(YELLOW, 0.8, 7)],
        "draw_tunnel": ground(lambda x: 1.3 * bump(x / 1.7) - 0.5)
        + list(band(lambda _: -0.9, lambda x: dent(x, 0.42) - 0.4, YELLOW, -0.42, 0.42)),
        "add_lake": [*lake, *arrow(0.45, 0.95, BLUE)],
        "draw_river": winding(BLUE, 0.5, 4, 0.3),
        "remove_water": [*lake, *band(lambda _: 0.5, lambda _: 0.78, RED, -0.45, 0.45)],
    }


def encoded(triangles: list[Triangle]) -> bytes:
    """Blender's own icon format: a header, all the corners, then all their colours."""
    corners = [round(127.5 + 88 * value) for points, _ in triangles for point in points for value in point]
    return b"VCO\0\xff\xff\0\0" + bytes(corners) + b"".join(bytes(colour) * 3 for _, colour in triangles)


if __name__ == "__main__":
    folder = Path(__file__).parents[1] / "panels" / "icons"
    folder.mkdir(exist_ok=True)
    for name, triangles in icons().items():
        (folder / f"{name}.dat").write_bytes(encoded(triangles))
