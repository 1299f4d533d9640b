"""A terrain's materials for the built-in plants and rocks."""

import functools
from collections.abc import Callable
from typing import Any

from ...core.models.library import surfaces_of
from ...core.models.model import Surface
from ...shaders import plants as plant_shaders
from ...shaders.canopy import canopy_nodes
from ...shaders.graph.library import has_lost_a_group
from .materials import Materials
from .owned_blocks import has_lost_a_part

_CANOPY = "Karst Canopy"
_NAMES = {
    Surface.CARDS: "Karst Leaf Cards",
    Surface.LEAVES: "Karst Leaves",
    Surface.BARK: "Karst Bark",
    Surface.GRASS: "Karst Grass",
    Surface.ROCK: "Karst Loose Rock",
    Surface.CALCITE: "Karst Calcite",
}


def plant_materials(obj: Any, kind: str) -> list[Any]:
    """The slots of a kind's mesh."""
    materials = Materials(obj)
    return [_surface_material(materials, surface) for surface in surfaces_of(kind)]


def canopy_material(obj: Any) -> Any:
    materials = Materials(obj)
    return _intact_material(materials, _CANOPY, functools.partial(canopy_nodes, materials.haze()))


def repair_plants(obj: Any) -> None:
    """Build again, in place, the materials that have lost a group or an image."""
    materials = Materials(obj)
    for surface, name in _NAMES.items():
        if materials.has(name):
            _surface_material(materials, surface)
    if materials.has(_CANOPY):
        canopy_material(obj)


def _surface_material(materials: Materials, surface: Surface) -> Any:
    haze = materials.haze()
    make_nodes: dict[Surface, Callable[[], None]] = {
        Surface.CARDS: functools.partial(plant_shaders.card_nodes, haze),
        Surface.LEAVES: functools.partial(plant_shaders.leaf_nodes, haze),
        Surface.BARK: functools.partial(plant_shaders.bark_nodes, haze),
        Surface.CALCITE: plant_shaders.calcite_nodes,
    }
    if surface == Surface.GRASS:
        make_nodes[surface] = functools.partial(plant_shaders.grass_nodes, materials.grass_look(), haze)
    elif surface == Surface.ROCK:
        make_nodes[surface] = functools.partial(plant_shaders.rock_nodes, materials.rock_look(), haze)
    material = _intact_material(materials, _NAMES[surface], make_nodes[surface])
    if surface == Surface.CARDS and not material.use_transparent_shadow:
        material.use_transparent_shadow = True
    return material


def _intact_material(materials: Materials, name: str, make_nodes: Callable[[], None]) -> Any:
    material = materials.material(name, name, make_nodes)
    groups = [node.node_tree for node in material.node_tree.nodes if node.type == "GROUP"]
    if has_lost_a_part(material) or any(map(has_lost_a_group, groups)):
        materials.repair()  # which marks it as broken
        material = materials.material(name, name, make_nodes)
    return material
