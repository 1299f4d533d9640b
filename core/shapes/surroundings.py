"""The cache key of a shape that follows the ground."""

import numpy as np

from ..base.arrays import Array
from ..base.boxes import box_of, meets, padded
from ..base.hashing import key_of
from ..base.units import METRE
from ..field.snapshot import Field
from ..settings.shapes import ShapeOptions
from .roads import WIDEST_BANK


def surroundings_key(field: Field, segments: Array, options: ShapeOptions) -> str:
    """A key of the landscape, and of the lakes and shapes near a curve.

    Found rivers count only for a drawn river, and sculpting never does.
    """
    places = segments[..., :2].reshape(-1, 2)
    places = places[np.isfinite(places).all(axis=1)].clip(-field.max_xy, field.max_xy)
    if not len(places):
        return ""
    box = padded(box_of(places), options.width + WIDEST_BANK)
    shapes, waters = field.edits.shapes, field.waters
    near = shapes.hashes(shapes.near(*(box * METRE).astype(np.int64).ravel().tolist()))
    lakes = [lake.key for lake in waters.lakes if meets(lake.box, box)]
    return key_of(field.landscape.ground_key, near, lakes, options.mode == "river" and waters.rivers.hash)
