"""Meshers for scripts and bakes, kept between calls so that their buffers and edits stay on the GPU."""

import contextlib
from collections.abc import Iterator

from ..settings.streaming import GpuSettings
from .device import open_device
from .mesher import GpuMesher

_spare: list[GpuMesher] = []


@contextlib.contextmanager
def borrowed_mesher() -> Iterator[GpuMesher]:
    try:
        mesher = _spare.pop()
    except IndexError:
        mesher = None
    if mesher is None or mesher.device is not open_device(software=True):  # its device may have been lost since
        mesher = GpuMesher(GpuSettings(software_gpu=True))
    try:
        yield mesher
    except BaseException:
        mesher.close()
        raise
    _spare.append(mesher)
