"""Whose ground each tile in a folder holds, and so what a new bake may replace."""

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from ...core.base.errors import printable

Area = tuple[float, float, float, float]  # x0, y0, x1, y1 in metres
UNSAVED = "an unsaved file"  # for `Owner.file`: no name tells one such file from the next
_SLACK = 1e-3


class Owner(NamedTuple):
    """The terrain that a bake is of."""

    prefix: str  # of its files' names
    name: str = ""  # empty for tiles of version 1, which recorded no owner
    key: str = ""
    file: str = ""  # that holds it, from the output folder; empty for a script that saves none

    def is_same(self, other: "Owner") -> bool:
        """Whether both are one terrain: by its key, which survives Save As, or else by its name and file."""
        if self.prefix != other.prefix:
            return False
        is_remade = (self.name, self.file) == (other.name, other.file) and self.file != UNSAVED
        return not other.name or self.key == other.key or is_remade


def relative_name(file: Path | None, folder: Path) -> str:
    """How `Owner.file` is written: the same on every system, and after the project has been moved."""
    if file is None:
        return ""
    name = str(file.resolve())
    with contextlib.suppress(ValueError):  # on another drive
        name = os.path.relpath(name, folder.resolve())
    return printable(Path(name).as_posix())


class Claim(NamedTuple):
    """The terrain and the area that a tile, or a whole bake, holds."""

    owner: Owner
    area: Area | None  # None for files that serve all of a terrain's tiles
    layout: str = ""  # tiles of equal layouts can share a manifest; with none, they never do

    def within(self, area: Area) -> "Claim":
        assert self.area is not None
        x0, y0, x1, y1 = self.area
        left, bottom, right, top = area
        return self._replace(area=(max(x0, left), max(y0, bottom), min(x1, right), min(y1, top)))

    def covers(self, other: "Claim") -> bool:
        if self.area is None or other.area is None:
            return True
        x0, y0, x1, y1 = self.area
        left, bottom, right, top = other.area
        return max(x0 - left, y0 - bottom, right - x1, top - y1) <= _SLACK


def clash(bake: Claim, earlier: Claim) -> str:
    """What an earlier tile holds that this bake would lose by replacing it; empty if nothing."""
    if not bake.owner.is_same(earlier.owner):
        source = f" in {Path(earlier.owner.file).name}" if earlier.owner.file else ""
        return f"another terrain, {earlier.owner.name or earlier.owner.prefix}{source}"
    if earlier.area is None or bake.covers(earlier):
        return ""
    x0, y0, x1, y1 = (f"{each:.7g}" for each in earlier.area)
    return f"ground outside this region, from ({x0}, {y0}) to ({x1}, {y1})"
