"""The field and the colours that show a mask on the ground."""

from ...core.base.units import PALETTE_SIZE
from ...core.field.material.shown_mask import ShownMask
from ...core.field.snapshot import Field
from ...core.settings.biomes import NAMED_RULES, SHOWN_INPUTS, BiomeRule
from ...core.settings.landforms import Landform
from ...core.streaming.streamer import StreamInputs
from ..properties.landforms import active_index
from ..storage.terrain_state import TerrainState

_OFF_COLOUR, _ON_COLOUR = (0.1, 0.11, 0.14), (1.0, 0.45, 0.05)


def _source(state: TerrainState) -> BiomeRule | Landform | str | None:
    """`shown_mask` names an input, a named rule, or the active "rule" or "landform"."""
    obj = state.object
    name = obj.karst.shown_mask
    biomes = state.field.landscape.biomes
    if name == "landform":
        return dict(enumerate(state.landforms.by_entry)).get(active_index(obj))
    if name == "rule":
        return dict(enumerate(biomes.rules)).get(obj.karst.active_rule)
    if name in NAMED_RULES:
        return getattr(biomes, name)
    return name if name in SHOWN_INPUTS else None


class MaskView:
    def __init__(self) -> None:
        self._last: tuple[ShownMask, Field, Field] | None = None  # the mask, the plain field, and that showing it

    def inputs(self, state: TerrainState) -> StreamInputs:
        """Materials show the mask as the palette's lightest layer on its darkest."""
        field, style = state.field, state.style
        source = _source(state) if state.object.karst.shown_mask else None
        if source is None:
            self._last = None
            return StreamInputs(field, state.view, style)
        layers = sorted(state.object.karst.palette.layers, key=lambda layer: sum(layer.colour))
        mask = ShownMask(source, layers[0].number, layers[-1].number)
        if not self._last or self._last[0] != mask or not field.same_landscape(self._last[1]):
            self._last = mask, field, field.showing(mask)
        elif field is not self._last[1]:
            self._last = (
                mask,
                field,
                self._last[2].with_edits(field.edits).with_waters(field.waters).with_caves(field.caves),
            )
        colours = tuple(_ON_COLOUR if layer == mask.on_layer else _OFF_COLOUR for layer in range(PALETTE_SIZE))
        return StreamInputs(self._last[2], state.view, style._replace(colours=colours))
