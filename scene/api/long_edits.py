"""Working out a large edit on a thread."""

from collections.abc import Callable

from ...core.base.errors import KarstError
from ...core.base.progress import part
from ...core.base.steps import Steps, on_thread
from ...core.field.edits.edits import Edits
from ...core.field.snapshot import Field
from ...core.worldfile.edit_records import edit_records
from ..common.linking import check_editable
from ..storage.terrain_state import TerrainState

_PACKING_FROM = 0.7  # of the whole
_BLOCK_MAPS = "tiles", "bricks", "densities"


def working_out(state: TerrainState, name: str, change: Callable[[Field], Edits]) -> Steps[Field]:
    """The terrain's field with the edits that `change` makes of it, ready to be stored."""
    check_editable(state.object)
    field = state.field

    def work() -> Edits:
        with part(0, _PACKING_FROM):
            edits = change(field)
        with part(_PACKING_FROM, 1):
            edit_records(edits, field.edits)  # blocks keep their packed form, so storing them is then quick
        return edits

    edits = yield from on_thread(name, work)
    now = state.field
    has_same_edits = all(getattr(now.edits, kind) is getattr(field.edits, kind) for kind in _BLOCK_MAPS)
    if not (has_same_edits and now.same_landscape(field)):
        raise KarstError("The terrain was edited meanwhile, so the result was left out; try again.")
    return now.with_edits(edits)


def editing(state: TerrainState, name: str, change: Callable[[Field], Edits]) -> Steps[None]:
    field = yield from working_out(state, name, change)
    state.store(field)
