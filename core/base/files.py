"""Opening and replacing files, with refusals in place of operating-system errors."""

import contextlib
import os
import platform
import re
import secrets
import shutil
import stat
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import ParamSpec, TypeVar

import psutil
import tenacity

from .errors import KarstError, brief

P = ParamSpec("P")
T = TypeVar("T")

_PATIENCE_SECONDS = 5.0
_LONGEST_PATH = 4096
_HOST = f"{zlib.crc32(platform.node().encode()):08x}"
# Version 1 did not say who was writing.
_TEMPORARY = re.compile(r"\.karst-(?:(?P<host>[0-9a-f]{8})-(?P<pid>\d+)-)?[0-9a-f]{12}(\.\w+)?")


def as_path(path: object) -> Path:
    if isinstance(path, str | os.PathLike):
        with contextlib.suppress(UnicodeError, TypeError):
            name = os.fsencode(path)
            if 0 < len(name) <= _LONGEST_PATH and b"\0" not in name:
                return Path(path)
    raise KarstError(f"{brief(path)} is not a file path.")


@contextlib.contextmanager
def os_errors_as_karst(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        held = " Another program may have it open." if isinstance(error, PermissionError) and os.name == "nt" else ""
        raise KarstError(f"Cannot {verb} {path}: {str(error.strerror or error).rstrip('.')}.{held}") from error


def with_retries(action: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """Wait out a virus scanner, an indexer or a sync client: Windows denies access to a file that they have open."""
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PermissionError),
        wait=tenacity.wait_exponential(multiplier=0.01, max=0.25),
        stop=tenacity.stop_after_delay(_PATIENCE_SECONDS),
        reraise=True,
    )
    return retrying(action, *arguments, **options)


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. A file in it that another program still holds is left to the system."""
    with (
        os_errors_as_karst("write to", Path(tempfile.gettempdir())),
        tempfile.TemporaryDirectory(prefix="karst-", ignore_cleanup_errors=True) as folder,
    ):
        yield Path(folder)


def existing_file(path: object) -> Path:
    file = as_path(path)
    with os_errors_as_karst("read", file):
        if not file.is_file():
            raise KarstError(f"Cannot read {file}: {'it is not a file' if file.exists() else 'there is no such file'}.")
        if not file.stat().st_size:
            raise KarstError(f"{file.name} is empty.")
    return file


def check_writable(path: Path) -> None:
    """Renaming a file over another ignores its protection, so that is looked at first."""
    if path.is_file() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise KarstError(f"{path} is write-protected, and was left as it is.")


@contextlib.contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path`, and its permissions, only once it is whole and on disk."""
    with os_errors_as_karst("write", path):
        target = Path(os.path.realpath(path))
        check_writable(target)
        temporary = target.parent / f".karst-{_HOST}-{os.getpid()}-{secrets.token_hex(6)}"
        try:
            temporary.touch()
            if target.is_file():
                with contextlib.suppress(OSError):  # some drives have no permissions
                    shutil.copymode(target, temporary)
            yield temporary
            with with_retries(open, temporary, "rb+") as file:
                os.fsync(file.fileno())
            with_retries(os.replace, temporary, target)
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()


def remove_leftovers(folder: Path) -> None:
    """Remove the temporary files of writers that were killed. Those of one that may be at work are kept."""
    for file in folder.glob(".karst-*"):
        if found := _TEMPORARY.fullmatch(file.name):
            is_dead = found["host"] == _HOST and not psutil.pid_exists(int(found["pid"]))
            if is_dead or found["host"] is None:
                with contextlib.suppress(OSError):
                    file.unlink()
