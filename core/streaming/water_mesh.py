"""Building one mesh of all the water in view."""

from ..base.arrays import Array
from ..base.boxes import padded
from ..field.snapshot import Field
from ..settings.streaming import LodSettings
from ..water.cave_sheets import cave_sheets
from ..water.lake_sheets import lake_sheet
from ..water.river_sheets import river_sheet
from ..water.sheets import WaterMesh, joined_sheets
from ..water.standing import all_rivers, lakes_meeting
from .cutaway import sheet_outside


def water_mesh(field: Field, viewer: Array, view: LodSettings) -> WaterMesh | None:
    cut = field.cut
    field = field.with_cut(None)  # or the water would find no bed there
    box = padded(viewer[:2], view.view_distance)
    lakes = lakes_meeting(field, box)
    sheets = [lake_sheet(field, lake, viewer, view) for lake in lakes]
    sheets += [river_sheet(field, rivers, lakes, viewer, view) for rivers in all_rivers(field)]
    sheets += cave_sheets(field, viewer)
    sheets = [sheet_outside(sheet, cut) for sheet in sheets if len(sheet.quads)]
    sheets = [sheet for sheet in sheets if len(sheet.quads)]
    return joined_sheets(sheets, viewer, view.view_distance) if sheets else None
