"""The node groups that read a terrain's aerial photo. A terrain without one has none of them."""

import functools
from collections.abc import Sequence
from typing import Any

import bpy

from ...shaders.graph.nodes import set_knobs
from ...shaders.photo import draping_of, photo_knobs, photo_nodes
from .albedos import mean_albedo
from .owned_blocks import OwnedBlocks

GROUND_PHOTO, GRASS_PHOTO = "photo", "grass photo"  # roles
# Cubic takes no derivatives, which software renderers get wrong for the attributes of an instance.
_INTERPOLATIONS = {GROUND_PHOTO: "Linear", GRASS_PHOTO: "Cubic"}


def has_photo(obj: Any) -> bool:
    """An image whose file is missing counts as none, since it would turn the ground magenta."""
    image = obj.karst.photo.image
    return bool(image and (image.packed_file or image.size[0]))


class PhotoBlocks(OwnedBlocks):
    def _photo(self, role: str) -> Any:
        """None without a photo."""
        if not has_photo(self._settings.id_data):
            return None
        photo, interpolation = self._settings.photo, _INTERPOLATIONS[role]
        make_nodes = functools.partial(photo_nodes, photo.image, interpolation)
        group = self._group(role, ".Karst Photo", make_nodes, interpolation)
        for node in group.nodes:
            if node.type == "TEX_IMAGE" and node.image != photo.image:
                node.image = photo.image
        set_knobs(group, photo_knobs(draping_of(photo)))
        return group

    def _set_photo_layers(self, group: Any, layers: Sequence[Any]) -> None:
        """Tell a group that takes the photo what its layers look like, and which of them are tinted."""
        for at, layer in enumerate(layers):
            is_tinted = self._settings.photo.layers[layer.number]
            set_knobs(group, {f"Mean {at}": mean_albedo(layer), f"Tinted {at}": float(is_tinted)})

    def _remove_unused_photo(self) -> None:
        """Its groups would keep the image in the file."""
        for role in _INTERPOLATIONS:
            group = self._existing.get(role)
            if group and not group.users:
                bpy.data.node_groups.remove(self._existing.pop(role))
