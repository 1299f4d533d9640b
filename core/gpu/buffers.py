"""One mesher's memory on the GPU, and the commands that use it. Sizes and offsets count 32-bit words."""

import contextlib
import itertools
import time
import weakref
from collections.abc import Iterable
from multiprocessing.shared_memory import SharedMemory
from typing import Any

import numpy as np

from ..base.arrays import Array
from .device import BINDINGS, Device, GpuError
from .records import WORKGROUP

_READBACK = "readback"
_SMALLEST = 1 << 14
_STAGING_WORDS = 1 << 20  # the least shared memory
_owners = itertools.count()


class Buffers:
    """Commands wait here, with their data in shared memory, until there is a result to ask for."""

    def __init__(self, device: Device, limit: int) -> None:
        self.seconds = 0.0  # spent waiting for the GPU
        self._device = device
        self._owner = next(_owners)
        self._limit = limit
        self._sizes: dict[str, int] = {}
        self._commands: list[tuple[Any, ...]] = []
        self._shared: Array = np.zeros(0, np.int32)
        self._staged = 0
        for name in (*BINDINGS, _READBACK):
            self.reserve(name, _SMALLEST)

    @property
    def nbytes(self) -> int:
        return sum(list(self._sizes.values()))

    def reserve(self, name: str, words: int, keep: bool = False) -> None:
        old = self._sizes.get(name, 0)
        if old >= 4 * words:
            return
        room = min(self._limit - self.nbytes + old, self._device.largest_buffer)
        if 4 * words > room:
            raise GpuError(
                f"There is too little GPU memory: Karst needs {words / 2**18:,.1f} MB for its {name}, "
                f"and has {max(room, 0) / 2**20:,.1f} MB left within the limit."
            )
        self._sizes[name] = (min(6 * words, 4 * words + (room - 4 * words) // 8) + 15) & -16
        self._commands.append(("resize", name, self._sizes[name], keep))

    def write(self, name: str, at: int, data: Array) -> None:
        words = data.reshape(-1).view(np.int32)
        self._share(_STAGING_WORDS)
        while len(words):
            if self._staged == len(self._shared):
                self._flush()
            count = min(len(words), len(self._shared) - self._staged)
            self._shared[self._staged : self._staged + count] = words[:count]
            self._commands.append(("write", name, 4 * at, 4 * self._staged, 4 * count))
            self._staged += count
            at += count
            words = words[count:]

    def replace(self, name: str, data: Array) -> None:
        self.reserve(name, data.nbytes // 4)
        self.write(name, 0, data)

    def run(self, passes: Iterable[tuple[str, int, int]], result: str, words: int) -> Array:
        """Run each kernel over its threads and records. Gives the start of a buffer, valid until the next write."""
        self.reserve(result, words)
        self.reserve(_READBACK, words)
        self._share(words)
        groups = [(kernel, -(-threads // WORKGROUP), records) for kernel, threads, records in passes if threads]
        self._commands.append(("run", groups, result, 4 * words))
        started = time.perf_counter()
        self._flush()
        self.seconds += time.perf_counter() - started
        return self._shared[:words]

    def close(self) -> None:
        self._sizes.clear()
        self._shared = np.zeros(0, np.int32)
        with contextlib.suppress(GpuError):
            self._device.process.call("release", self._owner)

    def _flush(self) -> None:
        commands, self._commands = self._commands, []
        self._staged = 0
        self._device.process.call("execute", self._owner, commands)

    def _share(self, words: int) -> None:
        """Have at least so much shared memory."""
        if words <= len(self._shared):
            return
        words += words // 4
        try:
            memory = SharedMemory(create=True, size=4 * words)
        except OSError as error:
            raise GpuError(f"There is too little memory to share with the GPU's process: {error}.") from error
        try:
            self._commands.append(("attach", memory.name))
            self._flush()
        finally:
            memory.unlink()  # it lasts for as long as either process has it open
        self._shared = np.ndarray(words, np.int32, memory.buf)
        # Every view of the array keeps it, and so the memory, alive.
        weakref.finalize(self._shared, memory.close).atexit = False
