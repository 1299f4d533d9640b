"""The README's gallery, which is cut from the manual's other pictures."""

import numpy as np
from PIL import Image, ImageOps
from sheets import DOCS, save_sheet

_CELL = 480, 300
# Each is a sheet, its columns and rows, and the column and row to take.
_CELLS = (
    ("tutorial-forest", (1, 1), (0, 0)),
    ("vista", (1, 1), (0, 0)),
    ("caves", (2, 2), (1, 0)),
    ("bedrock", (2, 1), (0, 0)),
    ("forest", (1, 3), (0, 1)),
    ("godot", (2, 3), (1, 0)),
)


def gallery() -> None:
    cells = []
    for name, (columns, rows), (column, row) in _CELLS:
        sheet = Image.open(DOCS / "images" / f"{name}.jpg")
        width, height = sheet.width // columns, sheet.height // rows
        cell = sheet.crop((column * width, row * height, (column + 1) * width, (row + 1) * height))
        cells.append(np.array(ImageOps.fit(cell, _CELL, Image.Resampling.LANCZOS)))
    save_sheet("gallery", 3, cells)
