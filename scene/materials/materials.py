"""A terrain's materials and node groups, kept in step with its palette.

Each material blends a few layers. Sliders just set values in them, so that nothing is compiled again.
"""

import ast
import functools
import itertools
from collections.abc import Callable
from typing import Any

import bpy

from ...core.base.errors import KarstError
from ...core.chunks.style import LAYERS_PER_VECTOR, PACKED, Blend
from ...core.settings.bedrock import Bedrock
from ...shaders import bedding, blending, ground_looks
from ...shaders import layers as layer_shaders
from ...shaders import palette as palette_shaders
from ...shaders.daylight import is_sky
from ...shaders.graph import ordering
from ...shaders.graph.library import repair_shared_groups, trees_within
from ...shaders.graph.nodes import building, set_knobs
from ...shaders.haze import splice_haze, terrain_haze_nodes
from ...shaders.water import inland_nodes, sea_nodes
from .far_map_blocks import FarMapBlocks
from .owned_blocks import new_material, skip_light_sampling
from .photo_blocks import GRASS_PHOTO, GROUND_PHOTO, PhotoBlocks

_BLEND = "karst_blend"
_BEDDED = "karst_bedded"
_GROUND = "ground "
_ROCK_LOOK, _GRASS_LOOK = "rock look", "grass look"
_LAYER_ROLES = "layer", "colour", "surface"
_SEA, _RIVERS, _HAZE = "water", "rivers", "haze"
_NO_SEA = -1e9


def check_has_layers(palette: Any) -> None:
    if not palette.layers:
        raise KarstError(f"The palette of {palette.id_data.name} has no layers; add one.")


class Materials(FarMapBlocks, PhotoBlocks):
    def __init__(self, obj: Any) -> None:
        super().__init__(obj)
        self._palette = obj.karst.palette
        self._layers = {layer.number: layer for layer in self._palette.layers}
        self._knob_group: Any = None
        self._done: dict[int, palette_shaders.Layer] = {}

    def repair(self) -> None:
        """Build again, in place, each tree that has lost a group."""
        repair_shared_groups()
        broken = self._mark_broken()
        self.update()
        for role in broken:
            if role.startswith(_GROUND):
                self._ground(ast.literal_eval(role.removeprefix(_GROUND)))
        for role, water in (_SEA, self.sea), (_RIVERS, self.rivers):
            if role in self._existing:
                water()

    def add_haze(self) -> None:
        """Add haze to the materials that lack it, and keep what the user has changed in them."""
        haze = self.haze()
        for block in self._existing.values():
            if isinstance(block, bpy.types.Material) and haze not in trees_within(block.node_tree):
                splice_haze(block.node_tree, haze)
                skip_light_sampling(block)

    def haze(self) -> Any:
        """The group that all of the terrain's surfaces pass through."""
        is_needed = any(map(is_sky, bpy.data.worlds))
        group = self._group(_HAZE, ".Karst Terrain Haze", functools.partial(terrain_haze_nodes, is_needed), is_needed)
        scale = min(map(abs, self._settings.id_data.scale[:2]))
        set_knobs(group, {"View Distance": self._settings.view_distance * scale})
        return group

    def update(self) -> None:
        for each in list(self._existing.values()) if self._layers else ():
            if _BLEND in each:
                self.palette_group(tuple(each[_BLEND]))
        self._update_leftover_layers()
        self._update_looks()
        self._remove_unused_photo()

    def _update_leftover_layers(self) -> None:
        """Their groups outlast their materials. If the timer gave one a new image, an undo would free it, and crash."""
        for role in list(self._existing) if self._layers else ():
            kind, _, number = role.partition(" ")
            if kind in _LAYER_ROLES and number.isdigit():
                self._layer(int(number))

    def follow_landscape(self) -> None:
        """Follow what shaders take from the landscape: its sea, its beds, and which layers are its rock and grass."""
        if knobs := self._existing.get("knobs"):
            self._knobs()
            if knobs.get(_BEDDED, -1) != self._bedded_layer:
                knobs[_BEDDED] = self._bedded_layer
                self.update()
            elif self._bedded_layer >= 0:
                self._bedding()
        if _HAZE in self._existing:
            self.haze()
        self._update_looks()

    @property
    def _bedded_layer(self) -> int:
        """The layer that the beds colour, or -1."""
        land = self._settings.landscape
        return land.biomes.rock.layer if land.bedrock.bands or land.bedrock.stains else -1

    def _bedding(self) -> Any:
        land = self._settings.landscape
        group = self._group("bedding", "Karst Beds", bedding.bedding_nodes)
        rock = Bedrock(**{name: getattr(land.bedrock, name) for name, _, _ in Bedrock.declared()})
        set_knobs(group, bedding.bedding_knobs(rock, land.seed))
        return group

    def _update_looks(self) -> None:
        for role, look in (_ROCK_LOOK, self.rock_look), (_GRASS_LOOK, self.grass_look):
            if self._layers and role in self._existing:
                look()

    def rock_look(self) -> Any:
        """The group that dresses loose rocks in the rock layer."""
        number, triplanar = self._settings.landscape.biomes.rock.layer, self._palette.triplanar
        layer, knobs = self._layer(number), self._knobs()
        has_lichen = number in self._layers and self._layers[number].source == "limestone"
        make_nodes = functools.partial(ground_looks.rock_nodes, layer.group, knobs, triplanar, has_lichen)
        recipe = number, triplanar, has_lichen
        return self._group(_ROCK_LOOK, ".Karst Loose Rock", make_nodes, recipe, [layer.group, knobs])

    def grass_look(self) -> Any:
        """The group that gives plants the broad light and dark patches of the grass layer, or the photo's colour."""
        number = self._settings.landscape.biomes.grass.layer
        parts = [self._layer(number).traits, self._knobs()]
        recipe = {"mottled": number}
        if photo := self._photo(GRASS_PHOTO):
            parts.append(photo)
            recipe = {"with photo": number}
        make_nodes = functools.partial(ground_looks.patch_nodes, *parts)
        group = self._group(_GRASS_LOOK, ".Karst Grass Patches", make_nodes, recipe, parts)
        if photo:
            self._set_photo_layers(group, [self._stored_layer(number)])
        return group

    def ground(self, blend: Blend) -> Any:
        return self._settings.material or self._ground(blend)

    def _ground(self, blend: Blend) -> Any:
        group = self.palette_group(blend)
        make_nodes = functools.partial(palette_shaders.material_nodes, group, self.haze())
        return self.material(f"{_GROUND}{blend}", "Karst Ground", make_nodes)

    def starter(self, blend: Blend) -> Any:
        """A material for the user to keep and change."""
        material = new_material("Terrain")
        group, haze = self.palette_group(blend), self.haze()
        with building(material.node_tree):
            palette_shaders.material_nodes(group, haze)
        return material

    def sea(self) -> Any:
        return self._water(_SEA, "Karst Water", sea_nodes)

    def rivers(self) -> Any:
        return self._water(_RIVERS, "Karst Rivers and Lakes", inland_nodes)

    def _water(self, role: str, name: str, make_nodes: Callable[[Any], None]) -> Any:
        known = role in self._existing
        material = self.material(role, name, functools.partial(make_nodes, self.haze()))
        if not known:
            material.surface_render_method = "BLENDED"
            material.use_transparent_shadow = True
            material.diffuse_color = (0.04, 0.22, 0.45, 0.6)
            material.roughness = 0.4
        return material

    def palette_group(self, blend: Blend) -> Any:
        palette = self._palette
        layers = [self._layer(number) for number in blend]
        steps = int(palette.parallax_max_steps)
        shared = self._parts(blend, layers)
        kinds = [(layer.bumpy, bool(layer.heights), bool(layer.bedding), layer.has_facets) for layer in layers]
        recipe = kinds, steps if shared.sunk else 0, palette.triplanar, palette.far_maps, ordering.IS_NEEDED
        parts = [*shared, *(part for layer in layers for part in (layer.group, layer.traits))]
        parts += [layer.bedding for layer in layers if layer.bedding]
        make_nodes = functools.partial(palette_shaders.palette_nodes, layers, shared, steps, palette.triplanar)
        kind = "with photo" if shared.photo else "with surf"
        group = self._group(f"palette {blend}", "Karst Palette", make_nodes, {kind: recipe}, parts)
        if shared.photo:
            self._set_photo_layers(group, [self._stored_layer(entry) for entry in blend])
        if tuple(group.get(_BLEND, ())) != blend:
            group[_BLEND] = blend
            numbers = [number % PACKED for number in blend]
            names = [self._layers[number].name if number in self._layers else str(number) for number in numbers]
            group.description = "The blend of " + ", ".join(names)
        return group

    def _parts(self, blend: Blend, layers: list[palette_shaders.Layer]) -> palette_shaders.Parts:
        self._knob_group = self._knob_group or self._knobs()
        far_maps = self.far_maps(self.has_far_maps)[0] if self._palette.far_maps else None
        photo = self._photo(GROUND_PHOTO)
        kind: tuple[Any, ...] = len(layers), any(layer.bumpy for layer in layers)
        kind += (True,) if photo else ()
        make_nodes = functools.partial(blending.blend_nodes, *kind)
        # It is fed by position, and a group that is rebuilt keeps its sockets' order. So new inputs need a new role.
        mixer = self._group(f"blend with surf {kind}", ".Karst Blend", make_nodes, kind)
        deep = [layer for layer in layers if layer.heights]
        if not deep:
            return palette_shaders.Parts(self._knob_group, mixer, None, None, far_maps, photo)
        have_heights = [bool(layer.heights) for layer in layers]
        make_nodes = functools.partial(blending.depth_nodes, have_heights)
        depth = self._group(f"depths {have_heights}", ".Karst Depth", make_nodes, have_heights)
        numbers = list(itertools.compress(blend, have_heights))
        parts = [part for layer in deep for part in (layer.traits, layer.heights)]
        make_nodes = functools.partial(palette_shaders.sunk_nodes, deep)
        sunk = self._group(f"heights {numbers}", ".Karst Heights", make_nodes, len(deep), parts)
        return palette_shaders.Parts(self._knob_group, mixer, depth, sunk, far_maps, photo)

    def _knobs(self) -> Any:
        palette, land = self._palette, self._settings.landscape
        group = self._group("knobs", ".Karst Palette Settings", palette_shaders.knob_nodes, palette_shaders.KNOBS)
        values = (
            palette.blend_sharpness,
            palette.height_blend * 4,
            palette.triplanar_sharpness,
            palette.parallax_min_steps,
            palette.parallax_distance,
            palette.variation_scale,
            land.sea_level if land.water else _NO_SEA,
            palette.wet_band,
            palette.surf,
        )
        set_knobs(group, dict(zip(palette_shaders.KNOBS, values, strict=True)))
        return group

    def _layer(self, entry: int) -> palette_shaders.Layer:
        """For an entry of a blend."""
        check_has_layers(self._palette)
        if entry not in self._done:
            layer = self._stored_layer(entry)
            self._done[entry] = self._layer_groups(entry % PACKED, layer, self._traits(entry, layer))
        return self._done[entry]

    def _stored_layer(self, entry: int) -> Any:
        """Paint with a number that the palette lacks looks like the first layer, never magenta."""
        return self._layers.get(entry % PACKED) or self._palette.layers[0]

    def _traits(self, entry: int, layer: Any) -> Any:
        number = entry % PACKED
        if entry >= PACKED:
            name = layer_shaders.packed_attribute(number // LAYERS_PER_VECTOR)
            component = number % LAYERS_PER_VECTOR
        else:
            name = layer_shaders.weight_attribute(number)
            component = None
        make_nodes = functools.partial(layer_shaders.trait_nodes, component)
        traits = self._group(f"traits {entry}", ".Karst Traits", make_nodes, {"with facets": component})
        layer_shaders.set_layer(traits, number, name)
        set_knobs(traits, {"Depth": layer.parallax_depth, "Variation": layer.variation, "Mottle": layer.mottle})
        set_knobs(traits, {"Facets": layer.facet_strength})
        return traits

    def _layer_groups(self, number: int, layer: Any, traits: Any) -> palette_shaders.Layer:
        groups = []
        for role, image in ("colour", layer.packed_colour), ("surface", layer.packed_surface):
            make_nodes = functools.partial(layer_shaders.map_nodes, image)
            groups.append(image and self._group(f"{role} {number}", ".Karst Map", make_nodes))
            if group := groups[-1]:
                texture = next(node for node in group.nodes if node.type == "TEX_IMAGE")
                if texture.image != image:
                    texture.image = image
                set_knobs(group, {"Repeat": 1 / layer.scale})
        maps = layer_shaders.Maps(*groups)
        triplanar = self._palette.triplanar
        recipe = list(map(bool, maps)), triplanar, layer.two_scales
        make_nodes = functools.partial(layer_shaders.layer_nodes, maps, triplanar, layer.two_scales)
        group = self._group(f"layer {number}", ".Karst Layer", make_nodes, recipe, maps)
        bend = 2 * layer.normal_strength
        flipped = layer.source == "images" and layer.normal_format == "directx"
        set_knobs(
            group,
            {
                "Tint": layer.tint,
                "Roughness": layer.roughness,
                "Variation": layer.variation,
                "Height Strength": layer.height_strength,
                "Occlusion Strength": layer.occlusion_strength,
                "Normal X": bend,
                "Normal Y": -bend if flipped else bend,
            },
        )
        heights = maps.colour if layer.has_heights and self._palette.parallax else None
        beds = self._bedding() if number == self._bedded_layer else None
        return palette_shaders.Layer(group, traits, bool(maps.surface), heights, beds, layer.facets)
