"""Where compiled kernels are kept.

Numba's own cache writes beside the source, breaks when the package is imported under another name
and misses changes to a callee in another file. A folder for each package name and each state of a
module's sources avoids all three.
"""

import functools
import hashlib
import os
import re
import sys
from pathlib import Path

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*|.*)", re.MULTILINE)
_root: Path | None = None


def use_root(folder: Path) -> None:
    global _root
    _root = folder


def root() -> Path:
    if chosen := os.environ.get("KARST_CACHE_DIR"):
        return Path(chosen)
    if _root is not None:
        return _root
    usual = {"win32": "AppData/Local", "darwin": "Library/Caches"}.get(sys.platform, ".cache")
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / usual) / "karst"


def long_path(path: Path) -> Path:
    """The same path, in the form that lifts Windows' limit of 260 characters. Numba's file names are long."""
    if os.name != "nt" or str(path).startswith("\\\\?\\"):
        return path
    full = os.path.abspath(path)
    return Path(rf"\\?\UNC{full[1:]}" if full.startswith("\\\\") else rf"\\?\{full}")


@functools.cache
def _read(source: Path) -> tuple[bytes, list[Path]]:
    """A module's text, and the modules and packages that it imports by a relative name."""
    text = source.read_bytes()
    imported = []
    for dots, module, names in _RELATIVE_IMPORT.findall(text.decode()):
        base = source.parents[len(dots) - 1].joinpath(*module.split("."))
        is_package = base.is_dir()
        members = [base / name for name in re.findall(r"\w+", names)] if is_package else []
        for path in base, *members:
            imported += [file for file in (path.with_name(f"{path.name}.py"), path / "__init__.py") if file.is_file()]
    return text, imported


@functools.cache
def folder_name(module: str, source: Path) -> str:
    """A name that changes with the module's name, its source and all that it imports."""
    sources: dict[Path, bytes] = {}
    waiting = [source] if source.is_file() else []
    while waiting:
        path = waiting.pop()
        if path not in sources:
            sources[path], imported = _read(path)
            waiting += imported
    return hashlib.sha256(module.encode() + b"".join(sources.values())).hexdigest()[:12]
