"""Laying out the manual's pictures."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from staging import render

from karst.core.base.arrays import Array
from karst.core.heightmaps.images import encoded, read_pixels

DOCS = Path(__file__).resolve().parents[1] / "docs"


def save_sheet(name: str, columns: int, cells: list[Array]) -> None:
    rows = [np.hstack(cells[start : start + columns]) for start in range(0, len(cells), columns)]
    (DOCS / "images" / f"{name}.jpg").write_bytes(encoded(np.vstack(rows), ".jpg"))


def render_sheet(name: str, columns: int, width: int, height: int, shots: Iterator[None]) -> None:
    """`shots` sets up a scene before each yield."""
    cells = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in shots:
            render(path := Path(folder, "shot.png"), width, height, 4)
            cells.append(read_pixels(path))
    save_sheet(name, columns, cells)
