"""Renders the manual's pictures and writes its settings page. Arguments choose among them."""

import os
import sys
from collections.abc import Callable

from cave_pictures import bedrock, caves
from export_pictures import godot
from forest_pictures import forest
from gallery_picture import gallery
from landform_pictures import landforms
from landscape_pictures import drainage, hillshades, preset_icons, shaped_presets, vista
from library_pictures import library
from screenshots import import_dialog, tutorial
from settings_page import write_settings_page
from sheets import DOCS
from stamp_pictures import stamps
from terrain_pictures import close, erosion, presets, shapes, white_mountains
from water_pictures import reservoir, rivers

if __name__ == "__main__":
    (DOCS / "images").mkdir(exist_ok=True)
    write_settings_page(DOCS / "settings.md")
    pictures: list[Callable[[], None]] = [
        vista,
        shaped_presets,
        presets,
        preset_icons,
        stamps,
        *([tutorial, import_dialog] if sys.platform == "linux" else []),
        landforms,
        drainage,
        hillshades,
        rivers,
        reservoir,
        forest,
        caves,
        bedrock,
        library,
        close,
        shapes,
        erosion,
        *[godot] * ("KARST_GODOT" in os.environ),
        *[white_mountains] * ("KARST_REFERENCE_DATA" in os.environ),
        gallery,
    ]
    known = ["settings", *(picture.__name__ for picture in pictures)]
    if unknown := [name for name in sys.argv[1:] if name not in known]:
        needs = "godot needs KARST_GODOT, and white_mountains KARST_REFERENCE_DATA"
        sys.exit(f"There is no picture {unknown[0]}; choose among {', '.join(known)}. {needs}.")
    for picture in pictures:
        if picture.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            picture()
