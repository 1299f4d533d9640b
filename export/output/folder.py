"""An output folder: which of its files are Karst's, which are up to date, and which a bake may replace.

A journal records each file's checksum before the file appears. So a bake that is killed can go on,
and a file that Karst did not write, or that someone has changed since, is never lost.
"""

import contextlib
import hashlib
import itertools
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import filelock

from ...core.base.errors import KarstError, log, printable
from ...core.base.files import atomic_write, check_writable, os_errors_as_karst, remove_leftovers, with_retries
from .claims import Claim, Owner, clash
from .journal import Entry, append_to_journal, read_journal, rewrite_journal

_UNCLAIMED = ""  # the key of files that version 1 kept without saying what they hold
_TILE_OF_VERSION_1 = re.compile(r"(.+)_\d+_\d+")


class ForeignFileError(KarstError):
    """A refusal that Overwrite lifts. The interface and the command line each say how."""


class RegionClashError(ForeignFileError):
    """Mesh tiles of two regions would have the same names."""


def safe_name(name: str) -> str:
    """Letters, digits and underscores. Every file adds a suffix, so none is a name that Windows reserves."""
    return re.sub(r"\W+", "_", printable(name)).strip("_").encode()[:40].decode(errors="ignore") or "Terrain"


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Folder:
    """Use it in a `with` block, and run `open`, `make_way`, `check_free`, `put` and `finish` in that order."""

    def __init__(self, path: Path, journal: str, manifest: str, bake: Claim, overwrite: bool) -> None:
        self._own_scene = f"{bake.owner.prefix}.tscn"
        self.path = path
        self._manifest = manifest
        self._bake = bake
        self._overwrite = overwrite
        self._journal = path / f".{journal}.karst-journal"
        self._lock = filelock.FileLock(path / f".{journal}.karst-lock", thread_local=False)
        self._entries: dict[str, Entry] = {}
        self._written: dict[str, set[str]] = {}  # every checksum that each file has had
        self._keys: dict[str, str] = {}  # the entry that last listed each file
        self._superseded: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def open(self) -> Iterator[None]:
        """Yields for as long as another bake is writing to the folder."""
        with os_errors_as_karst("write to", self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            if not self._try_lock():
                log.warning("Karst: waiting for another bake into %s to end.", self.path)
                while not self._try_lock():
                    yield
            remove_leftovers(self.path)
        for key, entry in read_journal(self._journal):
            self._note(key, entry)
        self._claim_tiles_of_version_1()

    def make_way(self, recipes: Mapping[str, str]) -> dict[str, Entry]:
        """Given this bake's tiles, refuse to lose other work. Returns the earlier tiles that stay beside them."""
        kept = {}
        for key, entry in self._entries.items():
            claim = entry.claim
            if claim is None or claim.owner.prefix.casefold() != self._bake.owner.prefix.casefold():
                continue
            lost = clash(self._bake, claim)
            needed = [name for name in entry.files if not self._is_user_editable(name)]
            exists = any((self.path / name).exists() for name in needed)
            is_unchanged = bool(entry.recipe) and recipes.get(key) == entry.recipe
            is_ours = self._bake.owner.is_same(claim.owner)
            fits = is_ours and claim.layout and claim.layout == self._bake.layout and key not in recipes
            if lost and exists and fits:
                if all((self.path / name).exists() for name in needed):
                    kept[key] = entry
            elif lost and exists and claim.area and not (is_unchanged or self._overwrite):
                kind = RegionClashError if is_ours and self._bake.layout else ForeignFileError
                raise kind(f"{self.path / needed[0]} holds {lost}, which this bake would replace.")
            else:
                self._superseded.add(key)
        return kept

    def check_free(self, is_output: Callable[[str], bool]) -> None:
        """Refuse now, rather than part of the way through, to replace what is not Karst's or is protected."""
        manifests = {self._manifest, *self._manifest_copies()}
        with os_errors_as_karst("read", self.path):
            self._check(
                sorted(file.name for file in self.path.iterdir() if file.name in manifests or is_output(file.name))
            )

    def current(self, key: str, recipe: str) -> Entry | None:
        entry = self._entries.get(key)
        if entry and entry.recipe == recipe and all(self._is_as_written(*each) for each in entry.files.items()):
            return entry
        return None

    def read(self, name: str) -> bytes:
        with os_errors_as_karst("read", self.path / name):
            return with_retries((self.path / name).read_bytes)

    def info(self, key: str) -> Any:
        """None if no bake has written such an entry."""
        return self._entries[key].info if key in self._entries else None

    def put(self, key: str, recipe: str, files: Mapping[str, bytes], info: Any, claim: Claim | None) -> Entry:
        self._check(files)
        entry = Entry(recipe, {name: _checksum(data) for name, data in files.items()}, info, claim)
        append_to_journal(self._journal, key, entry)
        self._note(key, entry)
        # An engine that watches the folder must find a file's import settings before the file.
        for name, data in sorted(files.items(), key=lambda file: not self._is_user_editable(file[0])):
            if self._is_user_editable(name) and (self.path / name).exists() and not self._is_ours(name):
                continue
            with atomic_write(self.path / name) as temporary:
                with_retries(temporary.write_bytes, data)
        return entry

    def finish(self, claims: Mapping[str, Claim], manifest: dict[str, Any]) -> None:
        """Write the manifest, remove what this bake's entries have superseded, and shorten the journal."""
        data = json.dumps(manifest, indent=1).encode()
        for name, content in self._manifest_copies().items():
            self.put(name, "", {name: content or data}, None, None)
        self.put(self._manifest, "", {self._manifest: data}, None, None)
        entries = {key: entry for key, entry in self._entries.items() if key not in self._superseded}
        entries |= {key: self._entries[key]._replace(claim=claim) for key, claim in claims.items()}
        entries.pop(_UNCLAIMED, None)
        wanted = {name for entry in entries.values() for name in entry.files}
        namesakes = {name.casefold(): name for name in wanted}
        left = {}
        for name in self._written.keys() - wanted:
            if (checksum := self._on_disk(name)) and checksum in self._written[name]:
                if self._keys[name] in self._superseded or self._keys[name] in claims:
                    self._remove(name, namesakes.get(name.casefold()))
                else:
                    left[name] = checksum
        rewrite_journal(self._journal, [(_UNCLAIMED, Entry("", left)), *entries.items()])

    def _try_lock(self) -> bool:
        with contextlib.suppress(filelock.Timeout):
            self._lock.acquire(timeout=0.1)
        return self._lock.is_locked

    def _last_manifest(self) -> tuple[bytes, dict[str, Any]]:
        """That of the last bake, unless someone has changed it."""
        if not self._is_ours(self._manifest):
            return b"", {}
        data = self.read(self._manifest)
        return data, json.loads(data)

    def _manifest_copies(self) -> dict[str, bytes]:
        """Where terrains share a folder, each has a manifest of its own too. This bake's has no content yet."""
        prefix = self._bake.owner.prefix
        data, last = self._last_manifest()
        own = f"{prefix}_{self._manifest}"
        if last and last["name"].casefold() != prefix.casefold():
            return {f"{last['name']}_{self._manifest}": data, own: b""}
        return {own: b""} if own in self._entries else {}

    def _claim_tiles_of_version_1(self) -> None:
        """Its journal does not say where a tile lies, but the manifest gives the region."""
        unclaimed = [
            found
            for key, entry in self._entries.items()
            if not entry.claim and (found := _TILE_OF_VERSION_1.fullmatch(key))
        ]
        last = self._last_manifest()[1] if unclaimed else {}
        for found in unclaimed:
            area = None
            if last.get("name") == found[1]:
                x0, y0, x1, y1 = last.get("region") or (*last["tiles"][0]["bounds"][0], *last["tiles"][-1]["bounds"][1])
                area = x0, y0, x1, y1
            self._entries[found[0]] = self._entries[found[0]]._replace(claim=Claim(Owner(found[1]), area))

    def _note(self, key: str, entry: Entry) -> None:
        for name, checksum in entry.files.items():
            self._written.setdefault(name, set()).add(checksum)
            self._keys[name] = key
        self._entries[key] = entry

    def _on_disk(self, name: str) -> str | None:
        return _checksum(self.read(name)) if (self.path / name).is_file() else None

    def _is_user_editable(self, name: str) -> bool:
        """Godot rewrites its import settings, and the user builds on the scene. Once changed, these are left alone."""
        return name.endswith(".import") or name == self._own_scene

    def _is_as_written(self, name: str, checksum: str) -> bool:
        return (self.path / name).exists() if self._is_user_editable(name) else self._on_disk(name) == checksum

    def _is_ours(self, name: str) -> bool:
        return name in self._written and self._on_disk(name) in self._written[name]

    def _remove(self, name: str, namesake: str | None) -> None:
        """Where names ignore case, the file may be its `namesake`, which this bake has written."""
        file = self.path / name
        with os_errors_as_karst("remove", file):
            if not (namesake and file.samefile(self.path / namesake)):
                with_retries(file.unlink)

    def _check(self, names: Collection[str]) -> None:
        for name in itertools.filterfalse(self._is_user_editable, names):
            check_writable(self.path / name)
            if not self._overwrite and (self.path / name).exists() and not self._is_ours(name):
                raise ForeignFileError(
                    f"{self.path / name} exists, and Karst did not write it or it has been changed since."
                )
