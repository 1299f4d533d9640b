"""One mesher's memory on the GPU, and the commands that use it. Sizes and offsets count 32-bit words."""

import contextlib
import time
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..base.arrays import Array
from .device import BUFFERS, Device, GpuError
from .shader_source import WORKGROUP

_READBACK = "readback"
_SMALLEST = 1 << 14


class Buffers:
    def __init__(self, device: Device, limit: int) -> None:
        self.seconds = 0.0  # spent waiting for the GPU
        self._device = device
        self._queue = device.handle.queue
        self._limit = limit
        self._buffers: dict[str, Any] = {}
        self._group: Any = None
        for name in (*BUFFERS, _READBACK):
            self.reserve(name, _SMALLEST)

    @property
    def nbytes(self) -> int:
        return sum(buffer.size for buffer in list(self._buffers.values()))

    def reserve(self, name: str, words: int, keep: bool = False) -> None:
        old = self._buffers.get(name)
        if old is not None and old.size >= 4 * words:
            return
        room = min(self._limit - self.nbytes + (old.size if old else 0), self._device.largest_buffer)
        if 4 * words > room:
            raise GpuError(
                f"There is too little GPU memory: Karst needs {words / 2**18:,.1f} MB for its {name}, "
                f"and has {max(room, 0) / 2**20:,.1f} MB left within the limit."
            )
        usage = "MAP_READ|COPY_DST" if name == _READBACK else "STORAGE|COPY_DST|COPY_SRC"
        size = (min(6 * words, 4 * words + (room - 4 * words) // 8) + 15) & -16
        new = self._buffers[name] = self._device.handle.create_buffer(size=size, usage=usage)
        self._group = None
        if old is not None:
            # Even if nothing is copied: writes that wait in the queue must land before their buffer goes.
            encoder = self._device.handle.create_command_encoder()
            if keep:
                encoder.copy_buffer_to_buffer(old, 0, new, 0, old.size)
            self._queue.submit([encoder.finish()])
            old.destroy()

    def write(self, name: str, at: int, data: Array) -> None:
        self._queue.write_buffer(self._buffers[name], 4 * at, data)

    def replace(self, name: str, data: Array) -> None:
        self.reserve(name, data.size)
        self.write(name, 0, data)

    @contextlib.contextmanager
    def run(self, passes: Iterable[tuple[str, int, int]], result: str, words: int) -> Iterator[Array]:
        """Run each kernel over so many threads of so many records, and lend out the start of a buffer."""
        self.reserve(result, words)
        self.reserve(_READBACK, words)
        handle = self._device.handle
        readback = self._buffers[_READBACK]
        if self._group is None:
            entries = [{"binding": at, "resource": {"buffer": self._buffers[name]}} for at, name in enumerate(BUFFERS)]
            self._group = handle.create_bind_group(layout=self._device.layout, entries=entries)
        encoder = handle.create_command_encoder()
        encoder.clear_buffer(self._buffers["totals"])
        commands = encoder.begin_compute_pass()
        commands.set_bind_group(0, self._group)
        for kernel, threads, records in passes:
            if threads and records:
                commands.set_pipeline(self._device.kernels[kernel])
                commands.dispatch_workgroups(-(-threads // WORKGROUP), records)
        commands.end()
        encoder.copy_buffer_to_buffer(self._buffers[result], 0, readback, 0, 4 * words)
        started = time.perf_counter()
        self._queue.submit([encoder.finish()])
        readback.map_sync("READ", 0, 4 * words)
        self.seconds += time.perf_counter() - started
        try:
            yield np.frombuffer(readback.read_mapped(copy=False), np.int32)
        finally:
            readback.unmap()

    def close(self) -> None:
        while self._buffers:
            self._buffers.popitem()[1].destroy()
