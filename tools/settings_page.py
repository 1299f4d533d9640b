"""Writes the manual's table of settings from their declarations."""

from pathlib import Path
from typing import Any

from karst.core.base.checks import Spec
from karst.core.settings import landscape
from karst.core.settings.bedrock import Bedrock
from karst.core.settings.biomes import BiomeRule, Limits
from karst.core.settings.brush import Brush
from karst.core.settings.caves import CavePlace, CaveSettings
from karst.core.settings.declaration import Settings
from karst.core.settings.drainage import Drainage
from karst.core.settings.erosion import ErosionOptions
from karst.core.settings.landforms import Landform, Mask
from karst.core.settings.resolution import Resolution
from karst.core.settings.scatter import ScatterRule, ScatterSettings
from karst.core.settings.shapes import ShapeOptions
from karst.core.settings.sky import SkySettings
from karst.core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from karst.export.options import HeightmapOptions, MeshOptions
from karst.scene.properties.overlays import Overlays
from karst.scene.properties.terrain import Presentation

_SECTIONS = (
    ("Terrain", "`terrain.settings`", (Resolution, LodSettings, StreamingSettings, GpuSettings, Presentation)),
    ("Landscape", "`Landscape`, and `terrain.settings.landscape`", (landscape.Landscape,)),
    ("Noise channels", "its `height`, `moisture` and `temperature`", (landscape.NoiseSettings,)),
    ("Shaping", "its `shaping`", (landscape.Shaping,)),
    ("Volume", "its `volume`", (landscape.Volume,)),
    ("Heightmap placement", "its `placement`", (landscape.Placement,)),
    ("Landform", "`Landform`, and each of the landscape's `landforms`", (Landform,)),
    ("Landform mask", "its `mask`", (Mask,)),
    ("Drainage", "the landscape's `drainage`", (Drainage,)),
    ("Rivers", "the landscape's `rivers`", (landscape.RiverSettings,)),
    ("Bedrock", "the landscape's `bedrock`", (Bedrock,)),
    ("Caves", "the landscape's `caves`", (CaveSettings,)),
    ("Cave place", "`CavePlace`, and each of its `places`", (CavePlace,)),
    ("Biomes", "the landscape's `biomes`", (landscape.Biomes,)),
    (
        "Biome rules",
        "its `grass`, `rock`, `sand`, `snow` and `rules`, each a `BiomeRule`",
        (BiomeRule,),
    ),
    (
        "Scatter rule",
        "`ScatterRule`, `terrain.add_scatter`, and each of `terrain.settings.scatter_rules`. It also has the\n"
        "limits of a biome rule. These defaults are a pine's",
        (ScatterRule,),
    ),
    ("Scatter", "`terrain.settings.scatter`", (ScatterSettings,)),
    ("Overlays", "`terrain.object.karst_overlays`", (Overlays,)),
    ("Sky", "`terrain.add_sky`, and `scene.world.karst_sky`", (SkySettings,)),
    ("Brush", "`world.sculpt` and `world.paint`", (Brush,)),
    ("Shape", "`terrain.add_shape`, and each of `terrain.settings.shapes`", (ShapeOptions,)),
    ("Erosion", "`world.erode`, and `terrain.settings.erosion`", (ErosionOptions,)),
    ("Mesh tiles", "`karst bake`, and `terrain.object.karst_export.tiles`", (MeshOptions,)),
    ("Heightmap export", "`karst heightmap`, and `terrain.object.karst_export.heightmaps`", (HeightmapOptions,)),
)


def _listed(group: type[Settings]) -> list[tuple[str, Any, Spec | None]]:
    if group is not ScatterRule:
        return list(group.declared())
    shared = {name for name, _, _ in Limits.declared()}
    return [(name, getattr(ScatterRule(), name), spec) for name, _, spec in group.declared() if name not in shared]


def write_settings_page(path: Path) -> None:
    lines = ["# Settings", "", "`python3 tools/dev.py pictures` writes this page. Presets change many of the defaults."]
    for title, where, groups in _SECTIONS:
        lines += [
            "",
            f"## {title}",
            "",
            f"In {where}.",
            "",
            "| Name | Default | Range | Meaning |",
            "|---|---|---|---|",
        ]
        for name, default, spec in (each for group in groups for each in _listed(group)):
            if spec:
                limits = (
                    "" if isinstance(default, bool) else f"{spec.low:,.10g} to {spec.high:,.10g} {spec.unit}".strip()
                )
                lines.append(f"| `{name}` | {default} | {', '.join(spec.choices) or limits} | {spec.script_tip} |")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
