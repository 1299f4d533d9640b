"""The image that holds a terrain's far maps, and the group that reads it.

The image lasts, so that undo knows of it, and only its file changes.
"""

import functools
from pathlib import Path
from typing import Any

import bpy

from ...shaders.far_maps import far_map_nodes, unmapped_nodes
from ...shaders.graph.library import trees_within
from .owned_blocks import ROLE, OwnedBlocks, is_built_from

_GROUP, _IMAGE = "far maps", "far map image"  # roles
_MAPPED = "mapped"


def _new_image() -> Any:
    image = bpy.data.images.new(".Karst Far Maps", 1, 1, alpha=True, is_data=True)
    image.alpha_mode = "CHANNEL_PACKED"
    return image


def show_file(image: Any, path: Path | None) -> None:
    """Without a file, it is one pixel that a .blend can keep."""
    wanted = ("FILE", str(path)) if path else ("GENERATED", "")
    if (image.source, image.filepath_raw) == wanted and not image.packed_file:
        return
    if image.packed_file:  # by Pack Resources
        image.unpack(method="REMOVE")
    if path:
        image.source = "FILE"
        image.filepath = str(path)
    else:
        image.source, image.filepath_raw = wanted
        image.generated_width = image.generated_height = 1
    if image.colorspace_settings.name != "Non-Color":
        image.colorspace_settings.name = "Non-Color"


def is_far_map_group(tree: Any) -> bool:
    return bool(tree.get(ROLE) == _GROUP)


def put_far_maps_away() -> None:
    """Leave no path of a temporary file for a .blend to store, even where the terrain has gone."""
    for image in bpy.data.images:
        if image.get(ROLE) == _IMAGE and not image.library:
            show_file(image, None)


class FarMapBlocks(OwnedBlocks):
    @property
    def reads_far_maps(self) -> bool:
        """A custom material does if it has a palette group."""
        custom, is_on = self._settings.material, bool(self._settings.palette.far_maps)
        if custom is None or not is_on:
            return is_on
        return bool(custom.node_tree) and self._existing.get(_GROUP) in trees_within(custom.node_tree)

    @property
    def has_far_maps(self) -> bool:
        """Whether it has ever been given any."""
        return self.has(_GROUP) and is_built_from(self._existing[_GROUP], _MAPPED)

    def far_maps(self, are_given: bool = True) -> tuple[Any, Any]:
        """The group that reads the far maps, and their image.

        The group holds the image even without maps, so that undo knows of it.
        """
        image = self._existing.get(_IMAGE) or self._claim(_IMAGE, _new_image())
        make_nodes = functools.partial(far_map_nodes if are_given else unmapped_nodes, image)
        group = self._group(_GROUP, ".Karst Far Maps", make_nodes, _MAPPED if are_given else None)
        for node in group.nodes:
            if node.type == "TEX_IMAGE" and node.image != image:
                node.image = image
        return group, image
