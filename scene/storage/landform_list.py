"""A terrain's landforms, as they are stored. The images of stamps are on holder meshes, named by their hashes."""

import itertools
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import bpy

from ...core.base.errors import KarstError
from ...core.settings.landforms import Landform, Mask
from ..common import change_tracking
from ..common.keyframes import move_entry, remove_entry
from ..properties import generate
from ..properties.handle_lists import remove_handles
from ..properties.landform_handles import KEY, handles_of, hide_preset_handles, new_handle, path_of, place_handle
from .holders import new_holder

if TYPE_CHECKING:
    from ...core.heightmaps.elevation import Elevation

_OWN = [name for name, _, spec in Landform.declared() if spec]
_MASK = [name for name, _, _ in Mask.declared()]


def store_image(terrain: Any, image: "Elevation") -> str:
    """Store a stamp's image, and return the name by which entries refer to it."""
    from ...core.worldfile.elevation_records import elevation_records

    name = image.key
    if name not in terrain.karst.stamps:
        stamp = terrain.karst.stamps.add()
        stamp.name = name
        stamp.mesh = new_holder("Stamp")
        for key, record in elevation_records(image):
            stamp.mesh[key] = record
    return name


def lacks_image(item: Any) -> bool:
    return item.kind == "stamp" and item.image not in item.id_data.karst.stamps


def write_item(item: Any, form: Landform) -> None:
    with change_tracking.quietly():
        generate.write_settings(item, form)
        item.center = form.center
        item.path = json.dumps(form.path) if form.path else ""
        item.image = store_image(item.id_data, form.image) if form.image else ""


def add_item(terrain: Any, form: Landform, curve: Any = None) -> Any:
    """A new entry at the top of the stack, with its object."""
    items = terrain.karst.landscape.landforms
    title, taken = form.kind.title(), set(items.keys())
    names = itertools.chain([title], (f"{title} {number}" for number in itertools.count(2)))
    item = items.add()
    item.name = next(name for name in names if name not in taken)
    write_item(item, form)
    new_handle(item, curve)
    return item


def copy_item(terrain: Any, index: int) -> Any:
    items = terrain.karst.landscape.landforms
    copy = items.add()
    with change_tracking.quietly():
        for name in "name", "center", "path", "image", *_OWN:
            setattr(copy, name, getattr(items[index], name))
        for name in _MASK:
            setattr(copy.mask, name, getattr(items[index].mask, name))
        copy.from_preset = False
    return copy


def remove_items(terrain: Any, indices: Sequence[int]) -> None:
    """With their objects and images."""
    items = terrain.karst.landscape.landforms
    handles = handles_of(terrain)
    remove_handles([obj for index in indices for obj in handles.get(items[index].get(KEY), ())])
    for index in sorted(indices, reverse=True):
        remove_entry(items, index)
    remove_unused_images(terrain)
    change_tracking.settings_changed(terrain)


def remove_unused_images(terrain: Any) -> None:
    settings = terrain.karst
    images = {item.image for item in settings.landscape.landforms}
    for index in reversed(range(len(settings.stamps))):
        if settings.stamps[index].name not in images:
            holder = settings.stamps[index].mesh
            settings.stamps.remove(index)
            if holder and not holder.users:
                bpy.data.meshes.remove(holder)


def replace_preset_items(terrain: Any, forms: Sequence[Landform]) -> None:
    """Those that the user has placed stay, over the preset's."""
    items = terrain.karst.landscape.landforms
    remove_items(terrain, [index for index, item in enumerate(items) if item.from_preset])
    for index, form in enumerate(forms):
        add_item(terrain, form)
        move_entry(items, len(items) - 1, index)
    hide_preset_handles(terrain)


class LandformList:
    def __init__(self) -> None:
        self.by_entry: list[Landform | None] = []  # None for a stamp with no image yet, or a muted misfit
        self._known: dict[object, Landform] = {}
        self._images: dict[str, Elevation] = {}

    def load(self, settings: Any) -> list[Landform]:
        """Catch up with the .blend. Entries that are unchanged give the same objects. Raises `DamagedError`."""
        self._images = {each.name: self._images.get(each.name) or _image_from(each.mesh) for each in settings.stamps}
        known, self._known = self._known, {}
        self.by_entry = [
            None if lacks_image(item) else self._read(item, known) for item in settings.landscape.landforms
        ]
        return [form for form in self.by_entry if form]

    def save(self, terrain: Any, forms: Sequence[Landform]) -> None:
        """Entries keep their names and objects where they can. `load` must have seen the list as it is."""
        items = terrain.karst.landscape.landforms
        current = list(self.by_entry)
        handles = handles_of(terrain)
        for index, form in enumerate(forms):
            rest = range(index, len(current))
            same = next((at for at in rest if current[at] == form), None)
            unwanted = (at for at in rest if _can_become(current[at], form) and current[at] not in forms[index:])
            at = max(unwanted, key=lambda at: _likeness(current[at], form), default=None) if same is None else same
            if at is None:
                add_item(terrain, form)
                at = len(current)
                current.append(form)
            elif same is None:
                write_item(items[at], form)
                for handle in handles.get(items[at].get(KEY), ())[:1]:
                    place_handle(items[at], handle)
            move_entry(items, at, index)
            current.insert(index, current.pop(at))
        remove_items(terrain, [at for at in range(len(forms), len(current)) if current[at]])

    def _read(self, item: Any, known: dict[object, Landform]) -> Landform | None:
        mask = item.mask
        values = (
            *(getattr(item, name) for name in _OWN),
            *(getattr(mask, name) for name in _MASK),
            *item.center,
            item.path,
            item.image,
        )
        # Twins must be told apart, so that the mask of one can be shown.
        form = known.pop(values, None)
        if form is None:
            try:
                extra = {"center": item.center[:], "path": path_of(item), "image": self._images.get(item.image)}
                form = generate.read_settings(Landform, item, **extra)
            except (KarstError, ValueError) as error:
                if item.muted:
                    return None
                raise KarstError(f"The landform {item.name} cannot be used. {error}") from None
        self._known[values] = form
        return form


def _can_become(old: Landform | None, new: Landform) -> bool:
    """Whether its object would do for another landform."""
    return old is not None and (old.kind, old.path) == (new.kind, new.path)


def _likeness(old: Landform | None, new: Landform) -> int:
    return sum(getattr(old, name) == getattr(new, name) for name in ("center", "mask", *_OWN))


def _image_from(holder: Any) -> "Elevation":
    from ...core.worldfile.elevation_records import elevation_from
    from ...core.worldfile.records import DamagedError

    if holder is None:
        raise DamagedError("is damaged: the hidden mesh that holds a stamp's image has been deleted")
    return elevation_from(dict(holder.items()))
