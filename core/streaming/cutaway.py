"""What section view does to finished meshes: it colours the cut face, and takes away what would hang in the cut."""

import numpy as np

from ..base.arrays import Array
from ..base.quads import edges_of
from ..chunks.blends import needed_blends
from ..chunks.mesh_buffers import MeshBuffers
from ..field.snapshot import Field
from ..field.volume.section import SectionCut
from ..scatter.batch import Batch
from ..scatter.canopy import Canopy
from ..water.sheets import Sheet

FACE_COLOUR = 0.8, 0.66, 0.6  # paler than any rock, so that passages read as holes even where they are unlit
_ON_THE_FACE = 0.3  # cells
_LEAST_FACING = 0.8


def with_cut_face(buffers: MeshBuffers, field: Field) -> MeshBuffers:
    """The cut face has a colour of its own in Solid view, and materials show it as bare rock. A mask shows on it."""
    cut = field.cut
    if cut is None or field.shown_mask or not _may_meet(cut, buffers.origin, buffers.radius):
        return buffers
    axes = np.transpose(cut.axes).astype(np.float32)
    along = (buffers.places - np.array(cut.middle, np.float32)) @ axes
    beyond = np.abs(along) - np.array(cut.halves, np.float32)
    near = np.flatnonzero(beyond.max(axis=1) < _ON_THE_FACE * field.voxel_size * 2**buffers.lod)
    # Along an edge of the box, a normal is shared between two of its sides.
    is_side = beyond[near] > -field.voxel_size * 2**buffers.lod
    inwards = np.maximum(-np.sign(along[near]) * (buffers.normals[near] @ axes), 0) * is_side
    face = near[np.linalg.norm(inwards, axis=1) > _LEAST_FACING]
    return _with_face_coloured(buffers, face, field.landscape.biomes.rock.layer) if len(face) else buffers


def _with_face_coloured(buffers: MeshBuffers, face: Array, rock: int) -> MeshBuffers:
    colours = buffers.colours.copy()
    colours[face, :3] = FACE_COLOUR
    weights = {rock: np.zeros(len(colours), np.float32)} | {
        layer: each.copy() for layer, each in buffers.weights.items()
    }
    for layer, values in weights.items():
        values[face] = layer == rock
    weights = dict(sorted(weights.items()))
    blends, face_blends = needed_blends(weights, buffers.corners.reshape(-1, 3))
    return buffers._replace(colours=colours, weights=weights, blends=blends, face_blends=face_blends)


def _may_meet(cut: SectionCut, middle: Array, radius: float) -> bool:
    low, high = cut.box[:, :2]
    return bool(((low - radius <= middle[:2]) & (middle[:2] <= high + radius)).all())


def sheet_outside(sheet: Sheet, cut: SectionCut | None) -> Sheet:
    if cut is None:
        return sheet
    return sheet._replace(quads=sheet.quads[~cut.holds(sheet.points)[sheet.quads].any(axis=1)])


def batch_outside(batch: Batch, cut: SectionCut | None) -> Batch:
    """The same batch, if the cut takes nothing from it."""
    if cut is None:
        return batch
    is_kept = ~cut.holds(batch.positions + batch.origin)
    canopy = batch.canopy and _canopy_outside(batch.canopy, cut)
    if is_kept.all() and canopy is batch.canopy:
        return batch
    columns = {name: getattr(batch, name)[is_kept] for name in Batch._fields if name not in ("origin", "canopy")}
    return batch._replace(canopy=canopy, **columns)


def _canopy_outside(canopy: Canopy, cut: SectionCut) -> Canopy | None:
    faces = canopy.corners.reshape(-1, 4)
    kept = faces[~cut.holds(canopy.positions)[faces].any(axis=1)]
    if len(kept) == len(faces):
        return canopy
    if not len(kept):
        return None
    edges, corner_edges = edges_of(kept)
    return canopy._replace(corners=kept.ravel(), edges=edges, corner_edges=corner_edges)


def polygon_outside(corners: Array, cut: SectionCut) -> list[Array]:
    """What the cut leaves of a convex polygon, as convex polygons."""
    pieces, rest = [], corners
    for axis, half in zip(cut.axes, cut.halves, strict=True):
        for side in -1, 1:
            beyond = side * (rest - cut.middle) @ axis - half
            pieces.append(_clipped(rest, beyond))
            rest = _clipped(rest, -beyond)
    return [piece for piece in pieces if len(piece) > 2] if len(rest) > 2 else [corners]


def _clipped(corners: Array, values: Array) -> Array:
    """The part of a convex polygon where a linear function, given at its corners, is above 0."""
    kept = []
    for start in range(len(corners)):
        end = (start + 1) % len(corners)
        if values[start] > 0:
            kept.append(corners[start])
        if (values[start] > 0) != (values[end] > 0):
            share = values[start] / (values[start] - values[end])
            kept.append(corners[start] + share * (corners[end] - corners[start]))
    return np.reshape(kept, (-1, 3))
