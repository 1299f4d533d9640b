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

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]+) import", re.MULTILINE)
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
def folder_name(module: str, source: Path) -> str:
    """A name that changes with the module's name, its source and all that it imports."""
    sources: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = path.read_bytes()
        for dots, name in _RELATIVE_IMPORT.findall(sources[path].decode()):
            waiting.append(path.parents[len(dots) - 1] / f"{name.replace('.', '/')}.py")
    digest = hashlib.sha256(module.encode() + b"".join(sources.values()))
    return digest.hexdigest()[:12]
