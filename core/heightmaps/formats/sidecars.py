"""The small files that lie beside a raster and describe it."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import affine

from ...base.errors import KarstError
from .text import NumberReader, lines_of, short_text

SIDECAR = re.compile(r"\.(prj|hdr|json|xml|aux|ovr|msk|ige|rrd|stx|wld|[a-z]{2,4}w)", re.IGNORECASE)


class DataFile(NamedTuple):
    path: Path
    home: Path  # where it would lie if it were not gzipped
    listing: dict[str, str]  # the names in that folder, by their lower case

    @property
    def name(self) -> str:
        return self.home.name

    @property
    def suffix(self) -> str:
        return self.home.suffix.lower()

    def neighbour(self, name: str) -> Path | None:
        """The file of this name in the same folder, ignoring case."""
        if name.casefold() not in self.listing:
            return None
        paths = (self.home.with_name(each) for each in (name, self.listing[name.casefold()]))
        return next(filter(Path.is_file, paths), None)

    def sidecar(self, *suffixes: str) -> Path | None:
        """The first that there is, after the file's own suffix or in place of it."""
        names = (start + suffix for suffix in suffixes for start in (self.name, self.home.stem))
        return next(filter(None, map(self.neighbour, names)), None)


def world_file_transform(file: DataFile) -> affine.Affine | None:
    suffix = file.suffix
    path = file.sidecar(f"{suffix[:2]}{suffix[-1]}w", f"{suffix}w", ".wld")
    if path is None or path.name == file.name:
        return None
    reader = NumberReader(path.name)
    text = " ".join(reader.cleaned(*line) for line in lines_of(path))
    reader.finish()
    if (count := len(text.split())) != 6:
        raise KarstError(f"The world file {path.name} has {count:,} numbers, and should have 6.")
    return affine.loadsw(text)


def json_object(path: Path | None) -> dict[str, Any]:
    """The JSON object in a file, or {} if it holds anything else."""
    try:
        value = json.loads(short_text(path)) if path else None
    except (ValueError, RecursionError, KarstError):
        return {}
    return value if isinstance(value, dict) else {}
