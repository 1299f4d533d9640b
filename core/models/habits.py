"""The growth habits of the plants that have clumped crowns. Lengths are in metres."""

from typing import NamedTuple

from ..base.arrays import Colour


class Habit(NamedTuple):
    foliage: str
    leaf: Colour
    bark: str
    wood: tuple[Colour, Colour]  # low down and high up
    radius: float  # of the trunk
    wander: float  # how far the trunk strays from upright
    leader: float  # the share of the height that the trunk reaches
    bare: float  # the share of the height below the lowest limb's end
    fork: float  # the share of that below the first fork. With 0, the limbs rise from the ground and there is no trunk
    profile: tuple[float, ...]  # the crown's width, from its bottom to its top
    limbs: int
    rise: float  # of a limb, for each metre that it reaches out
    arch: float  # below 0.5 a limb curves up, and above it arches over
    stoutness: float  # a limb's radius, for each metre of its length
    clumps: int  # on each limb
    spread: tuple[float, float]  # of a limb's clumps: sideways, and up and down
    clump: tuple[float, float]  # a clump's radii, likewise
    flatness: float  # how much leaves face the sky
    droop: float
    cards: tuple[tuple[int, float], ...]  # how many a clump has and how long they are, for each level of detail
    gains: tuple[float, ...]  # coarser levels shade themselves less, so they are darker to match
    sway: float
    limb_detail: tuple[tuple[int, int], ...] = (5, 6), (3, 3)  # sides and rings
    dead_branches: bool = False
    far_skirt: float = 0.62  # what the heights of the coarsest crown's lower corners are multiplied by


BROADLEAF = Habit(
    foliage="broadleaf",
    leaf=(0.066, 0.118, 0.022),
    bark="furrowed",
    wood=((0.19, 0.155, 0.115), (0.16, 0.135, 0.1)),
    radius=0.38,
    wander=0.35,
    leader=0.8,
    bare=0.33,
    fork=0.6,
    profile=(0.85, 1.0, 1.0, 0.95, 0.78, 0.25),
    limbs=15,
    rise=0.8,
    arch=0.55,
    stoutness=0.036,
    clumps=6,
    spread=(1.9, 1.5),
    clump=(1.3, 0.95),
    flatness=0.45,
    droop=0.4,
    cards=((37, 1.0), (6, 2.55), (1, 4.6)),
    gains=(1.0, 1.0, 0.88, 0.77),
    sway=0.16,
)
BIRCH = Habit(
    foliage="birch",
    leaf=(0.1, 0.155, 0.028),
    bark="birch",
    wood=((0.5, 0.48, 0.43), (0.58, 0.56, 0.5)),
    radius=0.16,
    wander=0.3,
    leader=0.95,
    bare=0.3,
    fork=0.7,
    profile=(0.8, 1.0, 0.95, 0.75, 0.45, 0.05),
    limbs=18,
    rise=1.2,
    arch=0.75,
    stoutness=0.014,
    clumps=5,
    spread=(0.95, 1.1),
    clump=(0.62, 1.0),
    flatness=0.05,
    droop=2.0,
    cards=((35, 0.62), (6, 1.7), (1, 3.0)),
    gains=(1.0, 1.03, 0.9, 0.73),
    sway=0.3,
)
PINE = Habit(
    foliage="pine",
    leaf=(0.056, 0.094, 0.03),
    bark="plated",
    wood=((0.18, 0.135, 0.1), (0.33, 0.17, 0.085)),
    radius=0.26,
    wander=0.28,
    leader=0.96,
    bare=0.48,
    fork=0.9,
    profile=(0.75, 1.0, 1.0, 0.9, 0.68, 0.15),
    limbs=18,
    rise=0.2,
    arch=0.1,
    stoutness=0.028,
    clumps=5,
    spread=(1.2, 0.5),
    clump=(0.9, 0.48),
    flatness=0.45,
    droop=-0.5,
    cards=((35, 0.72), (6, 1.82), (1, 3.2)),
    gains=(1.0, 0.96, 0.9, 0.7),
    sway=0.2,
    dead_branches=True,
    far_skirt=1.0,
)
SHRUB = Habit(
    foliage="birch",
    leaf=(0.07, 0.112, 0.024),
    bark="furrowed",
    wood=((0.11, 0.085, 0.06), (0.11, 0.09, 0.06)),
    radius=0.05,
    wander=0.08,
    leader=0.1,
    bare=0.17,
    fork=0.0,
    profile=(1.0, 1.0, 0.9, 0.7, 0.25),
    limbs=9,
    rise=9.0,
    arch=0.3,
    stoutness=0.025,
    clumps=4,
    spread=(0.42, 0.3),
    clump=(0.34, 0.3),
    flatness=0.35,
    droop=-0.5,
    cards=((40, 0.27), (8, 0.62), (1, 1.4)),
    gains=(1.0, 0.96, 0.92, 0.79),
    sway=0.07,
    limb_detail=((4, 4), (3, 2), (3, 2)),
)
SAGEBRUSH = SHRUB._replace(
    foliage="birch",
    leaf=(0.125, 0.135, 0.08),
    wood=((0.16, 0.135, 0.11), (0.2, 0.18, 0.15)),
    radius=0.035,
    wander=0.05,
    bare=0.22,
    stoutness=0.035,
    spread=(0.3, 0.18),
    clump=(0.2, 0.18),
    flatness=0.1,
    droop=-1.5,
    cards=((44, 0.135), (8, 0.34), (1, 0.85)),
    sway=0.03,
)
MESQUITE = BROADLEAF._replace(
    foliage="birch",
    leaf=(0.108, 0.13, 0.056),
    wood=((0.14, 0.11, 0.085), (0.15, 0.125, 0.1)),
    radius=0.19,
    wander=0.4,
    leader=0.62,
    bare=0.52,
    fork=0.2,
    profile=(1.0, 1.0, 0.9, 0.7, 0.35),
    limbs=11,
    rise=1.3,
    arch=0.7,
    stoutness=0.03,
    clumps=5,
    spread=(1.25, 0.5),
    clump=(0.85, 0.42),
    flatness=0.7,
    droop=0.6,
    cards=((30, 0.62), (5, 1.55), (1, 2.8)),
    sway=0.1,
)
