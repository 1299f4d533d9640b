"""What a shape that follows the ground is made again for."""

import numpy as np

from ..base.arrays import Array
from ..base.hashing import key_of
from ..base.units import METRE
from ..field.snapshot import Field
from ..settings.shapes import ShapeOptions
from ..water.filling import grown
from ..water.standing import meets
from .roads import WIDEST_BANK


def surroundings_key(field: Field, segments: Array, options: ShapeOptions) -> str:
    """Of the landscape, and of the water and the shapes near a curve. Sculpting is no part of it."""
    places = segments[..., :2].reshape(-1, 2)
    places = places[np.isfinite(places).all(axis=1)].clip(-field.max_xy, field.max_xy)
    if not len(places):
        return ""
    box = grown(np.array([places.min(axis=0), places.max(axis=0)]), 0, options.width + WIDEST_BANK)
    shapes, waters = field.edits.shapes, field.waters
    near = shapes.hashes(shapes.near(*(box * METRE).astype(np.int64).ravel().tolist()))
    lakes = [lake.key for lake in waters.lakes if meets(lake.box, box)]
    return key_of(field.landscape.ground_key, near, lakes, options.mode == "river" and waters.rivers.hash)
