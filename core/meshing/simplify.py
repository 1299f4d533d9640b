"""Simplifying a mesh by quadric error (Garland and Heckbert 1997), with its open borders locked.

The error of the vertices' weights is measured as Hoppe (1999) measures that of attributes.

A vertex only ever collapses onto a neighbour, so those that remain keep their exact positions,
normals and weights, and a border is the same at every level.
"""

import numpy as np

from ..base.arrays import Array
from ..jit.decorators import inline, kernel, subroutine

_MAX_VALENCE = 18
_SLIVER = 1.001
_MIN_COSINE = 0.3  # between a triangle's normals before and after a collapse


@inline
def _normal(points: Array, a: int, b: int, c: int) -> tuple[float, float, float]:
    ux = points[b, 0] - points[a, 0]
    uy = points[b, 1] - points[a, 1]
    uz = points[b, 2] - points[a, 2]
    vx = points[c, 0] - points[a, 0]
    vy = points[c, 1] - points[a, 1]
    vz = points[c, 2] - points[a, 2]
    return uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx


@inline
def _dot(a: tuple[float, float, float], b: tuple[float, float, float]) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def _sum_planes(points: Array, triangles: Array, quadrics: Array) -> None:
    for corners in triangles:
        normal = _normal(points, corners[0], corners[1], corners[2])
        length = np.sqrt(_dot(normal, normal)) + 1e-30
        x = normal[0] / length
        y = normal[1] / length
        z = normal[2] / length
        at = points[corners[0]]
        plane = x, y, z, -(x * at[0] + y * at[1] + z * at[2])
        for vertex in corners:
            for i in range(4):
                for j in range(4):
                    quadrics[vertex, i, j] += plane[i] * plane[j]


@kernel
def _sum_ramps(points: Array, triangles: Array, looks: Array, quadrics: Array, ramps: Array) -> None:
    """Over a triangle, each look is a linear function of position. Its square goes into the quadrics."""
    for corners in triangles:
        a, b, c = corners[0], corners[1], corners[2]
        u = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1], points[b, 2] - points[a, 2]
        v = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1], points[c, 2] - points[a, 2]
        # The constant keeps a sliver from having a slope without bound.
        uu, uv, vv = _dot(u, u) * _SLIVER, _dot(u, v), _dot(v, v) * _SLIVER
        inverse = 1 / (uu * vv - uv * uv + 1e-30)
        for channel in range(looks.shape[1]):
            start = np.float64(looks[a, channel])
            rise_u, rise_v = looks[b, channel] - start, looks[c, channel] - start
            if start == 0 and rise_u == 0 and rise_v == 0:
                continue
            s, t = (rise_u * vv - rise_v * uv) * inverse, (rise_v * uu - rise_u * uv) * inverse
            slope = s * u[0] + t * v[0], s * u[1] + t * v[1], s * u[2] + t * v[2]
            ramp = slope[0], slope[1], slope[2], start - _dot(slope, (points[a, 0], points[a, 1], points[a, 2]))
            for vertex in corners:
                for i in range(4):
                    ramps[vertex, channel, i] += ramp[i]
                    for j in range(4):
                        quadrics[vertex, i, j] += ramp[i] * ramp[j]


@kernel
def _list_fans(triangles: Array, starts: Array, fans: Array) -> None:
    """fans[starts[v] : starts[v + 1]] = the other two corners, in order, of each triangle at v."""
    filled = starts.copy()
    for corners in triangles:
        for side in range(3):
            at = filled[corners[side]]
            fans[at, 0], fans[at, 1] = corners[(side + 1) % 3], corners[(side + 2) % 3]
            filled[corners[side]] += 1


@subroutine
def _holds(corners: Array, vertex: int) -> bool:
    for i in range(len(corners)):  # noqa: SIM110 - kernels cannot use generators
        if corners[i, 0] == vertex or corners[i, 1] == vertex:
            return True
    return False


@subroutine
def _is_sound(points: Array, sides: Array, fan: Array, other_fan: Array, vertex: int, target: int) -> bool:
    """Whether a collapse keeps the surface a manifold, and turns no triangle over."""
    left = right = -1  # the third corners of the triangles that vanish
    for i in range(len(fan)):
        left = fan[i, 1] if fan[i, 0] == target else left
        right = fan[i, 0] if fan[i, 1] == target else right
    for i in range(len(fan)):
        a, b = fan[i, 0], fan[i, 1]
        if a != target and b != target:
            before, after = _normal(points, vertex, a, b), _normal(points, target, a, b)
            if _dot(before, after) <= _MIN_COSINE * np.sqrt(_dot(before, before) * _dot(after, after)) + 1e-18:
                return False
            for corner in a, b:
                # A new edge along a side could be made by the tile beyond it too.
                along_side = right >= 0 and (sides[corner] & sides[target]) != 0
                if corner != left and corner != right and (along_side or _holds(other_fan, corner)):
                    return False
    return (6 if right >= 0 else 2) < len(fan) + len(other_fan) <= _MAX_VALENCE + 4


@kernel
def _best_collapses(
    points: Array,
    looks: Array,
    sides: Array,
    sliding: bool,
    quadrics: Array,
    ramps: Array,
    counts: Array,
    starts: Array,
    fans: Array,
    costs: Array,
    targets: Array,
) -> None:
    for vertex in range(len(points)):
        fan = fans[starts[vertex] : starts[vertex + 1]]
        best = np.inf
        # In a closed fan each neighbour comes once first and once second.
        opening = 0
        for i in range(len(fan)):
            opening ^= fan[i, 0] ^ fan[i, 1]
        for i in range(len(fan) if opening == 0 or sliding else 0):
            target = fan[i, 0]
            cost = 0.0
            apart = 0.0
            if opening and (sides[vertex] & ~sides[target] or _holds(fan[:i], target) or _holds(fan[i + 1 :], target)):
                continue  # a border vertex may only slide along its border
            place = points[target, 0], points[target, 1], points[target, 2], 1.0
            for a in range(4):
                for b in range(4):
                    cost += place[a] * quadrics[vertex, a, b] * place[b]
            for channel in range(looks.shape[1]):
                look = looks[target, channel]
                if look != 0:
                    ramp = ramps[vertex, channel, 0], ramps[vertex, channel, 1], ramps[vertex, channel, 2]
                    expected = _dot(ramp, (place[0], place[1], place[2])) + ramps[vertex, channel, 3]
                    cost += look * (counts[vertex] * look - 2 * expected)
            for axis in range(3):
                apart += (points[vertex, axis] - place[axis]) ** 2
            cost += apart * 1e-10  # among equals, short edges first
            if cost < best and _is_sound(points, sides, fan, fans[starts[target] : starts[target + 1]], vertex, target):
                best, targets[vertex] = cost, target
        costs[vertex] = best


@kernel
def _collapse(order: Array, targets: Array, starts: Array, fans: Array, becomes: Array, most: int) -> None:
    """Apply collapses in order, leaving out those next to one that was applied."""
    touched = np.zeros(len(becomes), np.bool_)
    for vertex in order:
        target = targets[vertex]
        if most > 0 and not touched[vertex] and not touched[target]:
            becomes[vertex], touched[vertex], most = target, True, most - 1
            for at in range(starts[vertex], starts[vertex + 1]):
                touched[fans[at, 0]] = touched[fans[at, 1]] = True


class Simplifier:
    """Each call carries on from the last.

    A change in `looks` counts like an error of that many metres. `sides` has a bit for each side of
    the tile that a vertex lies in. With `sliding`, a border vertex may move to a neighbour in the same sides.
    """

    def __init__(self, positions: Array, triangles: Array, looks: Array, sides: Array, sliding: bool = False) -> None:
        self._tolerances = np.full(len(positions), np.inf)
        self._sides, self._sliding = sides, sliding
        self._points = positions.astype(np.float64)
        self._looks = looks = np.ascontiguousarray(looks, np.float64)
        self.triangles = triangles
        self._quadrics = np.zeros((len(positions), 4, 4))
        self._ramps = np.zeros((*looks.shape, 4))
        self._counts = np.bincount(triangles.ravel(), minlength=len(positions))  # of the triangles in each sum
        _sum_planes(self._points, triangles, self._quadrics)
        _sum_ramps(self._points, triangles, looks, self._quadrics, self._ramps)

    def protect(self, vertices: Array, tolerance: float) -> None:
        """Keep the root mean square error around some vertices within a tolerance, whatever the count."""
        self._tolerances[vertices] = tolerance

    def reduce(self, count: int = 0, error: float = np.inf) -> Array:
        """Down to `count` triangles, moving no vertex more than `error` off the planes that it lay on."""
        vertices = len(self._points)
        costs = np.empty(vertices)
        targets = np.zeros(vertices, np.int64)
        while len(self.triangles) > count:
            starts = np.concatenate([[0], np.cumsum(np.bincount(self.triangles.ravel(), minlength=vertices))])
            fans = np.empty((self.triangles.size, 2), np.int64)
            becomes = np.arange(vertices, dtype=np.int32)
            _list_fans(self.triangles, starts, fans)
            sums = self._quadrics, self._ramps, self._counts
            _best_collapses(self._points, self._looks, self._sides, self._sliding, *sums, starts, fans, costs, targets)
            order = np.flatnonzero(costs < np.minimum(error**2, self._tolerances**2 * self._counts.clip(1)))
            if not len(order):
                break
            order = order[np.argsort(costs[order], kind="stable")]
            # Towards a count, only the cheaper half is tried, so that dear collapses wait their turn.
            order = order[: len(order) // 2 + 1] if count else order
            _collapse(order, targets, starts, fans, becomes, (len(self.triangles) - count + 1) // 2)
            moved = order[becomes[order] != order]
            for each in sums:
                each[becomes[moved]] += each[moved]  # no two have one target
            np.minimum.at(self._tolerances, becomes[moved], self._tolerances[moved])
            a, b, c = becomes[self.triangles].T
            self.triangles = np.column_stack([a, b, c])[(a != b) & (b != c) & (c != a)]
        return self.triangles
