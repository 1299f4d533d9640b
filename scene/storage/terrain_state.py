"""A terrain object's settings and stored world, as the core's immutable values."""

import copy
import itertools
from typing import Any

from ...core.base.errors import KarstError
from ...core.base.units import PALETTE_SIZE
from ...core.chunks.style import VertexStyle
from ...core.drainage.solving import remembered
from ...core.drainage.uplift import drainage_key
from ...core.field.caves.network import CaveNetwork
from ...core.field.edits.shape_stack import Shapes
from ...core.field.height.drained import DrainedGround
from ...core.field.snapshot import Field
from ...core.field.water.waters import RiverNetwork
from ...core.settings.landscape import Landscape
from ...core.settings.resolution import Resolution
from ...core.settings.scatter import ScatterSettings
from ...core.settings.streaming import GpuSettings, LodSettings, StreamingSettings
from ...core.water.network import is_current, is_quick, with_network, with_rivers
from ...core.worldfile.records import DamagedError
from ...core.worldfile.version import VERSION
from ..common import change_tracking, runtime_data
from ..common.linking import check_editable, is_linked
from ..materials.preset_layers import provide_layers
from ..properties import generate
from ..properties.terrain import Presentation, is_terrain, terrain_with
from .cave_store import save_caves, with_stored_caves
from .landform_list import LandformList
from .place_list import save_places
from .scatter_list import load_rules, save_rules
from .shape_list import ShapeList
from .water_store import WaterStore
from .world_records import RecordStore

_TURN = "turn"
_turns = itertools.count()


class TerrainState:
    """Reads a terrain object into the core's immutable values, and stores changes back."""

    def __init__(self, obj: Any) -> None:
        self._uid, self._object = obj.session_uid, obj
        self.storage = RecordStore()
        self.shapes = ShapeList()
        self.landforms = LandformList()
        self._water = WaterStore()
        self.drainage_key = ""  # that of the landscape, if it has drainage
        self._stored: Field | None = None
        self.revision = -1
        self.unfinished: Field | None = None  # a stroke under way, shown in place of the stored field
        self.view = LodSettings()
        self.streaming = StreamingSettings()
        self.presentation = Presentation()
        self.style = VertexStyle()
        self.gpu_settings = GpuSettings()
        self.scatter_settings = ScatterSettings()

    @property
    def object(self) -> Any:
        if not runtime_data.is_alive(self._object):
            self._object = terrain_with(self._uid)
        return self._object if is_terrain(self._object) else terrain_with(self._uid)

    def note_animation(self, depsgraph: Any = None) -> None:
        """Keyframes and drivers call no update. Given a depsgraph, they count only if it has evaluated the terrain."""
        obj = self._object
        if not (runtime_data.is_alive(obj) and obj.animation_data):
            return
        if depsgraph is None or any(update.id.original == obj for update in depsgraph.updates):
            change_tracking.settings_changed(obj)

    def mark_for_undo(self) -> None:
        """Make the terrain differ between any two undo steps, so that an undo reads it back.

        It follows a moved or deleted object only after Blender has pushed that step. If that step and the one before
        agreed on the terrain, an undo would leave it as it is, without the landforms, water and roads that it had.
        """
        obj, turn = self.object, next(_turns) % 2**31
        obj.karst[_TURN] = turn
        action = obj.animation_data and obj.animation_data.action
        if action and not is_linked(action):  # an entry's keyframes go with it
            action[f"karst_{_TURN}"] = turn

    def release_object(self) -> None:
        """Hold no datablock through an undo."""
        self._object = self.unfinished = None

    @property
    def stored(self) -> Field:
        """The field without a stroke under way. Reading this also brings the other values up to date."""
        obj = self.object
        if (
            self._stored is None
            or self.revision != change_tracking.revision(obj)
            or len(self._stored.scatter_rules) != len(obj.karst.scatter_rules)  # removing an entry calls no update
        ):
            self._stored = self._read(obj)
            self._rebase_stroke(self._stored)
        return self._stored

    @property
    def field(self) -> Field:
        stored = self.stored
        return self.unfinished or stored

    @property
    def is_drained(self) -> bool:
        """Whether no drainage is left to solve."""
        drained = self.stored.drained
        return not self.drainage_key or (drained is not None and drained.key == self.drainage_key)

    def show_drained(self, ground: DrainedGround | None) -> None:
        self._stored = self.stored.with_drained(ground)
        self._rebase_stroke(self._stored)

    def save_drained(self) -> None:
        if self.is_drained:
            self.storage.save_drained(self.object, self.stored.drained)

    @property
    def is_settled(self) -> bool:
        """Whether no drainage is left to solve, and no rivers to find."""
        return self.is_drained and is_current(self.stored)

    def keep_network(self, network: RiverNetwork | None) -> None:
        if network is not self.stored.waters.network:
            self._stored = with_network(self.stored, network)
            self._rebase_stroke(self._stored)
        self._water.save(self.object, self.stored.waters)

    def keep_caves(self, caves: CaveNetwork) -> None:
        if caves is not self.stored.caves:
            self._stored = self.stored.with_caves(caves)
            self._rebase_stroke(self._stored)
        save_caves(self.object, self.stored)

    def for_sampling_shapes(self) -> Field:
        """A field of today's resolution, whose other parts may be out of date. This does not read every shape."""
        last = self._stored or self.stored
        return last.with_landscape(last.landscape, generate.read_settings(Resolution, self.object.karst))

    def under_shape(self, item: Any) -> Field:
        """The stored field, with only the shapes that come before an entry of the list."""
        field = self.stored
        earlier = itertools.takewhile(lambda each: each.key != item.key, self.object.karst.shapes)
        shapes = set(map(self.shapes.shape_of, earlier))
        return field.with_edits(
            field.edits.with_shapes(Shapes(*(each for each in field.edits.shapes.list if each in shapes)))
        )

    def store(self, field: Field) -> None:
        """Write a field into the .blend. Its shapes are left out, since the terrain's list owns them."""
        obj, self.unfinished = self.object, None
        check_editable(obj)
        before, settings = self.field, obj.karst
        self.storage.save_edits(settings, field.edits)
        self._water.save(obj, field.waters)
        save_caves(obj, field)
        if field.scatter_rules is not before.scatter_rules:
            save_rules(settings, field.scatter_rules, before.scatter_rules)
        settings.version = VERSION
        if not field.same_landscape(before):
            provide_layers(obj, field.landscape.biomes)
            self.storage.save_elevation(settings, field.landscape.elevation)
            generate.write_settings(settings.landscape, field.landscape, leave={"landforms", "places"})
            if field.landscape.caves.places != before.landscape.caves.places:
                save_places(obj, field.landscape.caves.places)
            if field.landscape.landforms != before.landscape.landforms:
                self.landforms.save(obj, field.landscape.landforms)
            generate.write_settings(settings, field.resolution)
        self._stored = field.with_edits(field.edits.with_shapes(self.shapes.shown))
        if field.drained:
            self.save_drained()

    def _rebase_stroke(self, stored: Field) -> None:
        """A stroke owns its edits alone. The ground and the shapes may change under it."""
        if stroke := self.unfinished:
            edits = stroke.edits.with_shapes(self.shapes.shown)
            is_same = all(
                getattr(stroke, name) is getattr(stored, name) for name in ("waters", "scatter_rules", "caves")
            )
            if edits is not stroke.edits or not stroke.same_landscape(stored) or not is_same:
                self.unfinished = stored.with_edits(edits)

    def reload_shapes(self) -> None:
        """Catch up with the shapes alone, which is far quicker than reading every setting."""
        if self.revision == change_tracking.revision(self.object):  # or else they are read with the settings
            self.shapes.load(self.object.karst)
        stored = self.stored
        self._stored = stored.with_edits(stored.edits.with_shapes(self.shapes.shown))
        self._rebase_stroke(self._stored)

    def adopt(self, field: Field) -> None:
        """Take a whole world from a file, with its shapes."""
        self.shapes.adopt(self.object, field.edits.shapes)
        provide_layers(self.object, field.landscape.biomes, field.edits.shapes.list)
        self.reload_shapes()
        self.store(field)

    def _with_known_drainage(self, obj: Any, field: Field) -> Field:
        """Give the field its drained ground if that is stored or cached. Otherwise `DrainageTracker` solves it."""
        key = self.drainage_key = drainage_key(field.landscape) if field.landscape.drainage.acts else ""
        if not key or (field.drained and field.drained.key == key):
            return field
        return field.with_drained(self.storage.drained(obj, key) or remembered(key) or field.drained)

    def _read(self, obj: Any) -> Field:
        settings = obj.karst
        storage = self.storage
        before = self._stored
        water = copy.copy(self._water)  # or after a refusal, it would count lakes as read that no field has
        try:
            storage.load(settings)
            self.shapes.load(settings)
            stored = {"elevation": storage.elevation, "landforms": self.landforms.load(settings)}
            landscape = generate.read_settings(Landscape, settings.landscape, **stored)
            resolution = generate.read_settings(Resolution, settings)
            field = before or Field(landscape, resolution, storage.edits)
            field = self._with_known_drainage(obj, field.with_landscape(landscape, resolution))
            field = field.with_waters(water.load(settings, field.waters))
            field = field.with_scatter_rules(load_rules(settings, field.scatter_rules))
            field = with_rivers(field) if is_quick(field) else field  # a search is for a tracker
            field = with_stored_caves(settings, field)
        except DamagedError as error:
            raise KarstError(f"The world stored in {obj.name} {error}. It is left as it is.") from None
        self.view = generate.read_settings(LodSettings, settings)
        self.streaming = generate.read_settings(StreamingSettings, settings)
        self.gpu_settings = generate.read_settings(GpuSettings, settings)
        self.scatter_settings = generate.read_settings(ScatterSettings, settings.scatter)
        self.presentation = shown = generate.read_settings(Presentation, settings)
        colours = {layer.number: tuple(layer.colour) for layer in settings.palette.layers}
        first = next(iter(colours.values()), VertexStyle().colours[0])
        swatches = tuple(colours.get(n, first) for n in range(PALETTE_SIZE))
        self.style = VertexStyle(swatches, shown.lod_tint, shown.smooth_shading, shown.sharp_crests == "always")
        self.revision, self._water = change_tracking.revision(obj), water
        edits = storage.edits.with_shapes(self.shapes.shown)
        old = field.edits
        same = all(getattr(edits, name) is getattr(old, name) for name in ("tiles", "bricks", "shapes", "densities"))
        return field if same and edits.brick_sizes == old.brick_sizes else field.with_edits(edits)
