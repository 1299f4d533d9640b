"""Meshers for scripts and bakes, kept between calls so that their buffers and edits stay on the GPU."""

import contextlib
import queue
from collections.abc import Iterator

from ..settings.streaming import GpuSettings
from .mesher import GpuMesher

_spare: queue.LifoQueue[GpuMesher] = queue.LifoQueue()


def _spare_mesher() -> GpuMesher | None:
    with contextlib.suppress(queue.Empty):
        while True:
            mesher = _spare.get_nowait()
            if mesher.device.process.is_alive:
                return mesher
    return None


@contextlib.contextmanager
def own_mesher(use: GpuSettings) -> Iterator[GpuMesher]:
    with contextlib.closing(GpuMesher(use)) as mesher:
        yield mesher


@contextlib.contextmanager
def borrowed_mesher(use: GpuSettings) -> Iterator[GpuMesher]:
    """Lend a spare mesher, or a new one. A spare keeps the settings that it was made with."""
    mesher = _spare_mesher() or GpuMesher(use)
    try:
        yield mesher
    except BaseException:
        mesher.close()
        raise
    _spare.put(mesher)
