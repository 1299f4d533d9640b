"""The presets that a user saves. Blender writes them as Python, so their landforms are plain values."""

from typing import Any

from ...core.settings.biomes import Biomes
from ...core.settings.landforms import Landform
from ...core.settings.landscape import Landscape
from ..materials.preset_layers import provide_layers
from ..properties import generate
from ..properties.landform_handles import hide_preset_handles
from ..sources.landform_tracker import LandformTracker
from ..storage.landform_list import LandformList, replace_preset_items


def prepare_for_saved_preset(obj: Any) -> None:
    """One that an earlier release saved says nothing of the newer settings, which must then have their defaults."""
    replace_preset_items(obj, ())
    generate.write_settings(obj.karst.landscape, Landscape(), leave={"placement", "landforms", "places"})


def preset_landforms(obj: Any) -> list[dict[str, Any]]:
    from ...core.worldfile.elevation_records import elevation_records

    LandformTracker().follow(obj)
    forms = LandformList().load(obj.karst)
    return [form.to_dict() | {"image": form.image and dict(elevation_records(form.image))} for form in forms]


def load_preset_landforms(obj: Any, saved: list[dict[str, Any]]) -> None:
    """The user's own stay. One that the preset was saved with is not added a second time."""
    from ...core.worldfile.elevation_records import elevation_from

    LandformTracker().follow(obj)
    stored = LandformList()
    own = stored.load(obj.karst)
    stack = []
    for values in saved:
        image = values["image"] and elevation_from(values["image"])
        form = Landform().replace(**values | {"image": image, "from_preset": False})
        stack.append(own.pop(own.index(form)) if form in own else form.replace(from_preset=True))
    stored.save(obj, stack + own)
    hide_preset_handles(obj)
    provide_layers(obj, generate.read_settings(Biomes, obj.karst.landscape.biomes))
