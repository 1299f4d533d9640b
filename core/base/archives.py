"""Opening zips, with refusals in place of their errors."""

import contextlib
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from .errors import KarstError
from .files import os_errors_as_karst

_ENCRYPTED = 0x1


@contextlib.contextmanager
def opened_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with os_errors_as_karst("read", path), zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError) as error:
        raise KarstError(f"{path.name} is damaged or is not a zip ({error}); download it again.") from error
    except NotImplementedError as error:
        raise KarstError(f"{path.name} is compressed in a way that Karst cannot read; unpack it first.") from error


def is_encrypted(member: zipfile.ZipInfo) -> bool:
    return bool(member.flag_bits & _ENCRYPTED)


def check_not_encrypted(path: Path, members: Iterable[zipfile.ZipInfo]) -> None:
    if any(map(is_encrypted, members)):
        raise KarstError(f"{path.name} is encrypted; unpack it with its password, and choose the folder.")
