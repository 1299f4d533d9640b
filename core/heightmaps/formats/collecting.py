"""From what the user chose, which may be folders and archives, to the rasters among it."""

import functools
import gzip
import itertools
import os
import re
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...base.archives import check_not_encrypted, opened_zip
from ...base.errors import KarstError
from ...base.files import as_path, existing_file, os_errors_as_karst
from .karst_export import MANIFEST, exported_files
from .sidecars import SIDECAR, DataFile
from .suffixes import HEIGHTMAP_SUFFIXES, PICTURE_SUFFIXES

MOST_FILES = 4096
MOST_UNPACKED_BYTES = 8 << 30
_MOST_ENTRIES = 10 * MOST_FILES
_DEEPEST = 3  # archives within archives
_CHUNK = 1 << 22
# What surveys ship beside their heights.
_COMPANION = re.compile(
    r"(?:^|[^a-z])(num|msk|stk|mask|qa|edm|flm|hem|wbm|ql|ortho|matchtag|count|mad|hillshade|preview|thumb|thumbnail|browse)$",
    re.IGNORECASE,
)


def _is_data(path: Path) -> bool:
    return path.suffix.lower() in HEIGHTMAP_SUFFIXES and not path.name.startswith(".")


def _is_sidecar(path: Path) -> bool:
    return not _is_data(path) and bool(SIDECAR.fullmatch(path.suffix))


def _likely_data(paths: list[Path]) -> list[Path]:
    data = list(filter(_is_data, paths))
    data = [path for path in data if not _COMPANION.search(path.stem)] or data
    data = [path for path in data if path.suffix.lower() != ".zip"] or data
    return [path for path in data if path.suffix.lower() not in PICTURE_SUFFIXES] or data


class Collector:
    """Archives are unpacked into a scratch folder, which must outlast the files."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._unpacked = 0
        self._listing = functools.cache(lambda folder: {name.casefold(): name for name in os.listdir(folder)})

    def files(self, chosen: Sequence[object]) -> list[DataFile]:
        paths = list(dict.fromkeys(map(as_path, chosen)))
        if not paths:
            raise KarstError("The list of files is empty.")
        files: list[DataFile] = []
        for path in [each for each in paths if not _is_sidecar(each)] or paths:
            with os_errors_as_karst("read", path):
                for file in self._within(path, 0):
                    files.append(file)
                    if len(files) > MOST_FILES:
                        raise KarstError(f"There are over {MOST_FILES:,} tiles, which is the limit; choose fewer.")
        return files

    def _within(self, path: Path, depth: int, home: Path | None = None) -> Iterator[DataFile]:
        home = home or path
        if depth > _DEEPEST:
            raise KarstError(f"{home.name} lies in more than {_DEEPEST} archives, one within another; unpack it.")
        if path.is_dir():
            yield from self._in_folder(path, path.name, depth)
            return
        existing_file(path).open("rb").close()  # GDAL would call a file damaged that it may not read
        suffix = home.suffix.lower()
        if suffix == ".zip":
            yield from self._in_folder(self._unzipped(path), home.name, depth + 1)
        elif suffix == ".gz":
            yield from self._within(self._gunzipped(path, home), depth + 1, home.with_suffix(""))
        elif home.name == MANIFEST and (exported := exported_files(path)):
            for file in exported:
                yield from self._within(file, depth + 1)
        elif suffix in HEIGHTMAP_SUFFIXES:
            yield DataFile(path, home, self._listing(home.parent))
        elif _is_sidecar(home):
            raise KarstError(f"{home.name} only describes a heightmap; choose the file of data beside it.")
        else:
            raise KarstError(
                f"{home.name} is not a kind of heightmap that Karst reads: {', '.join(HEIGHTMAP_SUFFIXES)}."
            )

    def _in_folder(self, folder: Path, name: str, depth: int) -> Iterator[DataFile]:
        entries = list(itertools.islice(folder.rglob("*"), _MOST_ENTRIES + 1))
        if len(entries) > _MOST_ENTRIES:
            raise KarstError(f"{name} holds over {_MOST_ENTRIES:,} files; choose the heightmaps themselves.")
        paths = sorted(filter(Path.is_file, entries))
        chosen = [path for path in paths if path.name == MANIFEST and exported_files(path)] or _likely_data(paths)
        if not chosen:
            raise KarstError(f"{name} holds no kind of heightmap that Karst reads: {', '.join(HEIGHTMAP_SUFFIXES)}.")
        for path in chosen:
            yield from self._within(path, depth)

    def _count(self, name: str, size: int) -> None:
        self._unpacked += size
        if self._unpacked > MOST_UNPACKED_BYTES:
            raise KarstError(f"{name} unpacks to over {MOST_UNPACKED_BYTES >> 30} GB; unpack it yourself first.")

    def _unzipped(self, path: Path) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        with opened_zip(path) as archive:
            members = [
                each for each in archive.infolist() if _is_data(name := Path(each.filename)) or _is_sidecar(name)
            ]
            self._count(path.name, sum(each.file_size for each in members))
            check_not_encrypted(path, members)
            archive.extractall(folder, members)
        return folder

    def _gunzipped(self, path: Path, home: Path) -> Path:
        target = Path(tempfile.mkdtemp(dir=self._scratch), home.stem)
        try:
            with gzip.open(path) as packed, target.open("wb") as file:
                while chunk := packed.read(_CHUNK):
                    self._count(home.name, len(chunk))
                    file.write(chunk)
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise KarstError(f"{home.name} is damaged or truncated: {error}.") from error
        return target
