"""The built-in layers' maps, generated so that they tile."""

from collections.abc import Callable

import numpy as np

from ...core.base.arrays import Array
from . import cover_textures, rock_textures, soil_textures
from .patterns import SIZE, Texture

GENERATORS: dict[str, Callable[[np.random.Generator], Texture]] = {
    "grass": cover_textures.grass,
    "rock": rock_textures.rock,
    "sand": soil_textures.sand,
    "snow": soil_textures.snow,
    "dirt": soil_textures.dirt,
    "cobbles": soil_textures.cobbles,
    "gravel": soil_textures.gravel,
    "limestone": rock_textures.limestone,
    "silt": soil_textures.silt,
    "dry_grass": cover_textures.dry_grass,
    "forest_floor": cover_textures.forest_floor,
    "moss": cover_textures.moss,
    "scree": soil_textures.scree,
    "mud": soil_textures.mud,
    "sandstone": rock_textures.sandstone,
    "basalt": rock_textures.basalt,
    "ice": rock_textures.ice,
    "asphalt": soil_textures.asphalt,
    "meadow": cover_textures.meadow,
    "hardpan": soil_textures.hardpan,
    "dune_sand": soil_textures.dune_sand,
    "red_sand": soil_textures.red_sand,
}


def generated_maps(name: str) -> dict[str, Array]:
    """Maps as [row, column, channel] with the bottom row first, albedo in linear light."""
    albedo, height, roughness, relief = GENERATORS[name](np.random.default_rng(list(name.encode())))
    slopes = [(np.roll(height, 1, axis) - np.roll(height, -1, axis)) * relief * SIZE / 2 for axis in (1, 0)]
    normal = np.stack([*slopes, np.ones_like(height)], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    v = np.fft.fftfreq(SIZE)[:, None]
    u = np.fft.rfftfreq(SIZE)
    around = np.fft.irfft2(np.fft.rfft2(height) * np.exp(-(u * u + v * v) * 900), height.shape)
    occlusion = np.clip(1 - (around - height) * min(relief * 70, 1.6), 0.3, 1)
    grey = {"height": height, "roughness": roughness, "occlusion": occlusion}
    return {"albedo": albedo, "normal": normal / 2 + 0.5} | {key: values[..., None] for key, values in grey.items()}
