import itertools

import numpy as np
import pytest

from karst.core.settings.streaming import LodSettings
from karst.core.streaming import octree
from karst.core.streaming.workers import Job, Workers


@pytest.mark.parametrize("split_factor", [0.5, 1, 2.5])
def test_the_octree_is_balanced_across_faces_edges_and_corners(split_factor):
    view = LodSettings(3000, split_factor)
    split = octree.tree_for(octree.OctreeGeometry.of(1, view), view, np.array([-70, 1e6, 33])).split
    nodes = set(zip(*(each.tolist() for each in octree.node_place(split)), strict=True))
    assert (1, -2, 15625, 0) in nodes
    for level, x, y, z in nodes:
        for i, j, k in itertools.product((-1, 0, 1), repeat=3):
            assert level == 9 or (level + 1, (x + i) >> 1, (y + j) >> 1, (z + k) >> 1) in nodes


def test_the_queue_follows_the_viewer_drops_stale_work_and_lets_edits_jump():
    workers, order = Workers(), []
    workers.follow(np.zeros(3))
    jobs = [
        workers.submit(Job(lambda x=x: order.append(x), 0, lambda viewer, x=x: abs(x - viewer[0]))) for x in range(5)
    ]
    workers.help()
    workers.follow(np.array([9, 0, 0]))
    jobs[3].cancelled = True
    workers.submit(Job(lambda: order.append("edit"), -1))
    while workers.help():
        pass
    assert order == [0, "edit", 4, 2, 1]
