"""The hidden file in which an output folder records what Karst wrote there. docs/file-format.md has its format."""

import contextlib
import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...core.base.files import atomic_write, os_errors_as_karst, with_retries
from .claims import Claim, Owner


class Entry(NamedTuple):
    recipe: str
    files: dict[str, str]  # their checksums, by name
    info: Any = None  # for the manifest
    claim: Claim | None = None


def _line(key: str, entry: Entry) -> str:
    return json.dumps([key, entry._asdict()])


def _parsed(line: bytes) -> tuple[str, Entry]:
    key, values = json.loads(line)
    files = {name: str(checksum) for name, checksum in values["files"].items() if name == Path(name).name}
    claim = None
    if values.get("claim"):
        owner, area, layout = values["claim"]
        x0, y0, x1, y1 = map(float, area or [math.nan] * 4)
        claim = Claim(Owner(*map(str, owner)), (x0, y0, x1, y1) if area else None, str(layout))
    return str(key), Entry(values["recipe"], files, values["info"], claim)


def read_journal(path: Path) -> list[tuple[str, Entry]]:
    """Oldest first. It is made if it is missing, which shows at once whether the folder can be written to."""
    with os_errors_as_karst("write to", path.parent), with_retries(open, path, "a+b") as file:
        file.seek(0)
        lines = file.read().splitlines()
    entries = []
    for line in lines:
        with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):  # a kill can cut a line short
            entries.append(_parsed(line))
    return entries


def append_to_journal(path: Path, key: str, entry: Entry) -> None:
    with os_errors_as_karst("write to", path.parent), with_retries(open, path, "ab") as file:
        file.write(f"\n{_line(key, entry)}".encode())


def rewrite_journal(path: Path, entries: Iterable[tuple[str, Entry]]) -> None:
    with atomic_write(path) as temporary:
        with_retries(temporary.write_bytes, "\n".join(_line(*each) for each in entries).encode())
