"""Opening and replacing files, with refusals in place of operating-system errors."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from ..errors import KarstError


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path) or "\0" in str(path):
        raise KarstError(f"{path!r} is not a file path.")
    return Path(path)


@contextlib.contextmanager
def refusing(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise KarstError(f"Cannot {verb} {path}: {error.strerror or error}.") from error


def existing_file(path: object) -> Path:
    file = as_path(path)
    with refusing("read", file):
        if not file.is_file():
            raise KarstError(f"Cannot read {file}: {'it is not a file' if file.exists() else 'there is no such file'}.")
        if not file.stat().st_size:
            raise KarstError(f"{file.name} is empty.")
    return file


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` only once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".karst-{secrets.token_hex(6)}{target.suffix}")
    with refusing("write", path):
        try:
            yield temporary
            with temporary.open("rb+") as file:
                os.fsync(file.fileno())
            os.replace(temporary, target)
        finally:
            with contextlib.suppress(OSError):
                temporary.unlink()
