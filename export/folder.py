"""An output folder: which of its files are Karst's, and which are up to date.

A journal records each file's checksum before the file appears. So a bake that is killed can go on,
and a file that Karst did not write, or that someone has changed since, is never lost.
"""

import contextlib
import hashlib
import json
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ..core.errors import KarstError
from ..core.formats.files import refusing, replacing

Entry = dict[str, Any]  # "recipe", "files" with their checksums, and "info" for the manifest
_LEFTOVER = re.compile(r"\.karst-[0-9a-f]{12}(\.\w+)?")


class ForeignFileError(KarstError):
    """The interface catches this to ask; the command line says how to allow it."""


def safe_name(name: str) -> str:
    """Letters, digits and underscores. Every file adds a suffix, so none is a name that Windows reserves."""
    return re.sub(r"\W+", "_", name).strip("_").encode()[:40].decode(errors="ignore") or "Terrain"


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Folder:
    def __init__(self, path: Path, journal: str, overwrite: bool) -> None:
        self.path, self._overwrite = path, overwrite
        self._journal = path / f".{journal}.karst-journal"
        self._entries: dict[str, Entry] = {}
        self._written: dict[str, set[str]] = {}  # every checksum that each file has had
        with refusing("write to", path):
            path.mkdir(parents=True, exist_ok=True)
            for file in path.iterdir():
                if _LEFTOVER.fullmatch(file.name):
                    file.unlink()
            with self._journal.open("a+b") as journal_file:
                journal_file.seek(0)
                lines = journal_file.read().splitlines()
        for line in lines:
            with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):  # a kill can cut a line short
                self._note(*json.loads(line))

    def check_free(self, is_output: Callable[[str], bool]) -> None:
        """Refuse now, rather than part of the way through, to replace what is not Karst's."""
        with refusing("read", self.path):
            self._check(sorted(file.name for file in self.path.iterdir() if is_output(file.name)))

    def current(self, key: str, recipe: str) -> Entry | None:
        entry = self._entries.get(key)
        if (
            entry
            and entry["recipe"] == recipe
            and all(self._on_disk(name) == each for name, each in entry["files"].items())
        ):
            return entry
        return None

    def put(self, key: str, recipe: str, files: Mapping[str, bytes], info: Any = None) -> Entry:
        self._check(files)
        entry = {"recipe": recipe, "files": {name: _checksum(data) for name, data in files.items()}, "info": info}
        with refusing("write to", self.path), self._journal.open("a", encoding="utf-8") as journal:
            journal.write("\n" + json.dumps([key, entry]))
        self._note(key, entry)
        for name, data in files.items():
            with replacing(self.path / name) as temporary:
                temporary.write_bytes(data)
        return entry

    def finish(self, keys: Collection[str], prefix: str) -> None:
        """Remove Karst's own files of this name that the bake no longer makes, and shorten the journal."""
        wanted = {name for key in keys for name in self._entries[key]["files"]}
        with refusing("write to", self.path):
            for name in self._written.keys() - wanted:
                if re.fullmatch(rf"{re.escape(prefix)}_\d+_\d+([._].*)?", name) and self._is_ours(name):
                    (self.path / name).unlink()
        left = {
            name: each for name in self._written.keys() - wanted if (each := self._on_disk(name)) in self._written[name]
        }
        entries = [(key, self._entries[key]) for key in keys] + [("", {"recipe": "", "files": left, "info": None})]
        with replacing(self._journal) as temporary:
            temporary.write_text("\n".join(map(json.dumps, entries)), encoding="utf-8")

    def _note(self, key: str, entry: Entry) -> None:
        for name, checksum in entry["files"].items():
            if name == Path(name).name:
                self._written.setdefault(name, set()).add(checksum)
        self._entries[key] = {"recipe": entry["recipe"], "files": entry["files"], "info": entry["info"]}

    def _on_disk(self, name: str) -> str | None:
        try:
            return _checksum((self.path / name).read_bytes())
        except OSError:
            return None

    def _is_ours(self, name: str) -> bool:
        return name in self._written and self._on_disk(name) in self._written[name]

    def _check(self, names: Collection[str]) -> None:
        for name in () if self._overwrite else names:
            if (self.path / name).exists() and not self._is_ours(name):
                raise ForeignFileError(
                    f"{self.path / name} exists, and Karst did not write it or it has been changed since."
                )
