"""Tinting the colours of vertices and instances with a terrain's aerial photo, as `shaders/photo.py` tints pixels."""

from typing import Any, NamedTuple

import numpy as np

from ...core.base.arrays import Array
from ...core.base.colour import to_linear
from ...core.base.easing import ramp, smoothstep
from ...core.caves.daylight import daylight_shares
from ...core.chunks.mesh_buffers import MeshBuffers
from ...core.field.snapshot import Field
from ...scene.materials.photo_blocks import has_photo
from ...scene.materials.photo_pixels import photo_file, pixels_in
from ...shaders.photo import PALEST, Draping, draping_of
from ..cache_keys import image_key

_MOUTH_DAYLIGHT = 0.6  # that of ground which has only just come under a roof
_decoded: dict[tuple[str, int], Array] = {}  # the last photo, by its key and its step. Every tile of a bake needs it


class PhotoTint(NamedTuple):
    """A decoded photo and its placement. It needs no Blender, so any thread may use it."""

    pixels: Array  # uint8 [row, column, RGBA], north row first
    draping: Draping
    layers: tuple[bool, ...]  # whether each is tinted, by its number

    def _sampled(self, points: Array) -> Array:
        """Bilinear sRGB and alpha, from 0 to 1."""
        west, south, east, north = self.draping.box
        rows, columns, _ = self.pixels.shape
        x = np.clip((points[:, 0] - west) / (east - west) * columns - 0.5, 0, columns - 1)
        y = np.clip((north - points[:, 1]) / (north - south) * rows - 0.5, 0, rows - 1)
        left, top = x.astype(np.int64), y.astype(np.int64)
        right, bottom = np.minimum(left + 1, columns - 1), np.minimum(top + 1, rows - 1)
        across, down = (x - left)[:, None], (y - top)[:, None]
        upper = self.pixels[top, left] * (1 - across) + self.pixels[top, right] * across
        lower = self.pixels[bottom, left] * (1 - across) + self.pixels[bottom, right] * across
        return (upper * (1 - down) + lower * down) / 255

    def over(self, colours: Array, points: Array, normals: Array, shares: Array) -> Array:
        """Tints (n, 3) linear colours at points of the terrain, each by no more than its share."""
        draping, seen = self.draping, self._sampled(points)
        inward = np.minimum(points[:, :2] - draping.box[:2], draping.box[2:] - points[:, :2])
        inside = smoothstep(inward, 0, draping.edge).prod(axis=1)
        level = smoothstep(normals[:, 2], *draping.upness)
        cover = seen[:, 3] * inside * level * shares * draping.strength
        photo = np.minimum(to_linear(seen[:, :3]) * draping.brightness, PALEST)
        return colours + (photo - colours) * cover[:, None]


def _reduced(pixels: Array, step: int) -> Array:
    """The means of blocks that are about `step` pixels wide, and cover it exactly."""
    for axis in (0, 1) if step > 1 else ():
        count = pixels.shape[axis]
        bounds = np.linspace(0, count, max(count // step, 1) + 1).round().astype(np.int64)
        pixels = np.stack(
            [block.mean(axis).round().astype(np.uint8) for block in np.split(pixels, bounds[1:-1], axis)], axis
        )
    return pixels


def photo_tint(terrain: Any, spacing: float) -> PhotoTint | None:
    """A terrain's photo, reduced to about one pixel for each `spacing` metres. None if it has no photo."""
    if not has_photo(terrain):
        return None
    photo = terrain.karst.photo
    pixels_per_metre = min(count / metres for count, metres in zip(photo.image.size, photo.size, strict=True))
    step = max(int(spacing * pixels_per_metre), 1)
    key = image_key(photo.image), step
    if key not in _decoded:
        _decoded.clear()
        _decoded[key] = _reduced(pixels_in(photo_file(photo.image)), step)
    return PhotoTint(_decoded[key], draping_of(photo), tuple(photo.layers))


def with_photo(buffers: MeshBuffers, field: Field, tint: PhotoTint | None) -> MeshBuffers:
    """With its vertex colours tinted."""
    if tint is None:
        return buffers
    points = buffers.positions + buffers.origin
    shares = ramp(daylight_shares(field, points, buffers.normals), _MOUTH_DAYLIGHT, 1)
    shares *= sum(weights for layer, weights in buffers.weights.items() if tint.layers[layer])
    colours = buffers.colours.copy()
    colours[:, :3] = tint.over(colours[:, :3], points, buffers.normals, shares)
    return buffers._replace(colours=colours)
