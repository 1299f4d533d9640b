"""The settings that say how a landscape is sampled."""

from dataclasses import dataclass

from .declaration import Settings, setting


@dataclass(frozen=True)
class Resolution(Settings):
    voxel_size: float = setting(1.0, "Voxel Size", "Spacing of the finest samples. Edits are kept", 0.05, 100, "m")
    surface_offset: float = setting(
        0.0, "Offset", "The iso level: swells or shrinks all ground by this many voxels", -2, 2, "voxels"
    )
