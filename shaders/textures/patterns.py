"""Noise and cells that tile, and the arithmetic that turns them into maps."""

from typing import NamedTuple

import numpy as np

from ...core.base.arrays import Array

SIZE = 512
Y, X = np.mgrid[:SIZE, :SIZE].astype(np.float32) / SIZE


class Cells(NamedTuple):
    near: Array  # distance to the nearest seed, in cells
    border: Array  # about the distance to the cell's border
    random: Array  # (SIZE, SIZE, 3), the same within a cell
    x: Array  # from the seed
    y: Array


def noise(
    rng: np.random.Generator, low: float, high: float, slope: float = 1.0, streak: float = 1.0, angle: float = 0.0
) -> Array:
    """Unit-variance noise between two frequencies, `streak` times as long along `angle` as across."""
    v = np.fft.fftfreq(SIZE, 1 / SIZE)[:, None]
    u = np.fft.rfftfreq(SIZE, 1 / SIZE)
    rate = np.hypot((u * np.cos(angle) + v * np.sin(angle)) * streak, v * np.cos(angle) - u * np.sin(angle)) + 1e-6
    gain = rate**-slope * (1 - np.exp(-((rate / low) ** 4))) * np.exp(-((rate / high) ** 2))
    values = np.fft.irfft2(gain * np.exp(2j * np.pi * rng.random(gain.shape)), (SIZE, SIZE))
    return (values / values.std()).astype(np.float32)


def cells(rng: np.random.Generator, across: int, up: int, warp: float, jitter: float = 0.9) -> Cells:
    x = (X + warp * noise(rng, 3, 60, 1.8)) * across
    y = (Y + warp * noise(rng, 3, 60, 1.8)) * up
    seeds = rng.random((5, up * across), np.float32)
    column, row = np.floor(x), np.floor(y)
    first, second = np.full((2, SIZE, SIZE), 9, np.float32)
    owner, offsets = np.zeros(x.shape, np.int32), np.zeros((2, SIZE, SIZE), np.float32)
    for i in -1, 0, 1:
        for j in -1, 0, 1:
            cell = (row.astype(np.int32) + j) % up * across + (column.astype(np.int32) + i) % across
            offset = np.stack([x - column - i, y - row - j]) - 0.5 - jitter * (seeds[:2].take(cell, axis=1) - 0.5)
            distance = np.sqrt(offset[0] ** 2 + offset[1] ** 2)
            nearer = distance < first
            first, second = np.minimum(first, distance), np.minimum(second, np.maximum(first, distance))
            owner, offsets = np.where(nearer, cell, owner), np.where(nearer, offset, offsets)
    return Cells(first, (second - first) / 2, seeds[2:].T[owner], *offsets)


def spread(values: Array) -> Array:
    low, high = np.percentile(values[::4, ::4], [0.2, 99.8])
    return np.clip((values - low) / (high - low), 0, 1)


def mix(a: Array | tuple[float, ...], b: Array | tuple[float, ...], factor: Array) -> Array:
    return np.add(a, np.subtract(b, a) * factor[..., None])


def shaded(albedo: Array, light: Array) -> Array:
    return albedo * np.exp(light)[..., None]


class Texture(NamedTuple):
    albedo: Array  # linear
    height: Array  # 0 to 1
    roughness: Array
    relief: float  # the height's range, as a share of the tile's width


def blurred(values: Array, pixels: float) -> Array:
    v = np.fft.fftfreq(SIZE)[:, None]
    u = np.fft.rfftfreq(SIZE)
    gain = np.exp(-2 * (np.pi * pixels) ** 2 * (u * u + v * v))
    return np.fft.irfft2(np.fft.rfft2(values) * gain, values.shape).astype(np.float32)


def evened(albedo: Array, mean: tuple[float, float, float], pixels: float = 36) -> Array:
    """Give every area some `pixels` in radius the same mean colour, for broad blotches show where tiles repeat."""
    channels = [channel / blurred(channel, pixels) for channel in np.moveaxis(albedo, -1, 0)]
    return np.stack([channel * (wanted / channel.mean()) for channel, wanted in zip(channels, mean, strict=True)], -1)
