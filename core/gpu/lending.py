"""Meshers for scripts and bakes, kept between calls so that their buffers and edits stay on the GPU."""

import contextlib
from collections.abc import Iterator

from ..streaming.view import GpuUse
from .mesher import GpuMesher

_spare: list[GpuMesher] = []


@contextlib.contextmanager
def borrowed_mesher() -> Iterator[GpuMesher]:
    try:
        mesher = _spare.pop()
    except IndexError:
        mesher = GpuMesher(GpuUse(software_gpu=True))
    try:
        yield mesher
    except BaseException:
        mesher.close()
        _spare.clear()  # they share its device
        raise
    _spare.append(mesher)
