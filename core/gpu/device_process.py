"""The process that owns the GPU. A driver reset aborts the process that uses wgpu, so that must not be Blender.

This file is run as a script, and imports nothing of Karst's. It reads pickled requests from its input, each a
number, a method of `Server` and its arguments, and answers each with its number, an error or None, and a result.
It ends when its input does, which is at the latest when its parent ends.
"""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import resource_tracker, shared_memory
from typing import Any, BinaryIO

import numpy as np

_KINDS = "DiscreteGPU", "IntegratedGPU", "Unknown", "CPU"  # best first
_READBACK = "readback"
_THREADS = 8


def _adapters(software: bool) -> list[Any]:
    import wgpu
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    set_instance_extras(backends=["Primary"])  # OpenGL has too few storage buffers, and is slow to probe
    kinds = _KINDS if software else _KINDS[:-1]
    adapters = wgpu.gpu.enumerate_adapters_sync()
    return [each for kind in kinds for each in adapters if each.info["adapter_type"] == kind]


class Device:
    def __init__(self, adapter: Any, source: str, bindings: dict[str, str], kernels: list[str]) -> None:
        self.handle = adapter.request_device_sync()
        self.bindings = bindings
        entries = [
            {"binding": at, "visibility": "COMPUTE", "buffer": {"type": kind}}
            for at, kind in enumerate(bindings.values())
        ]
        self.layout = self.handle.create_bind_group_layout(entries=entries)
        module = self.handle.create_shader_module(code=source)
        layout = self.handle.create_pipeline_layout(bind_group_layouts=[self.layout])
        self.kernels = {
            name: self.handle.create_compute_pipeline(layout=layout, compute={"module": module, "entry_point": name})
            for name in kernels
        }


class BufferSet:
    """One mesher's buffers, and the shared memory that its data crosses in. Sizes and offsets are in bytes."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._buffers: dict[str, Any] = {}
        self._group: Any = None
        self._shared: Any = None

    def attach(self, name: str) -> None:
        self._shared = shared_memory.SharedMemory(name)
        # Where the system has too little shared memory, the first write kills its process. Let it be this one.
        pages = self._shared.buf[::4096]
        pages[:] = bytes(len(pages))

    def resize(self, name: str, size: int, keep: bool) -> None:
        handle = self._device.handle
        old = self._buffers.get(name)
        usage = "MAP_READ|COPY_DST" if name == _READBACK else "STORAGE|COPY_DST|COPY_SRC"
        self._buffers[name] = handle.create_buffer(size=size, usage=usage)
        self._group = None
        if old is not None:
            # Even if nothing is copied: writes that wait in the queue must land before their buffer goes.
            encoder = handle.create_command_encoder()
            if keep:
                encoder.copy_buffer_to_buffer(old, 0, self._buffers[name], 0, old.size)
            handle.queue.submit([encoder.finish()])
            old.destroy()

    def write(self, name: str, at: int, start: int, size: int) -> None:
        self._device.handle.queue.write_buffer(self._buffers[name], at, self._shared.buf[start : start + size])

    def run(self, passes: list[tuple[str, int, int]], result: str, size: int) -> None:
        """Run each kernel over its workgroups, and copy the start of a buffer to the start of the shared memory."""
        device = self._device
        readback = self._buffers[_READBACK]
        if self._group is None:
            buffers = (self._buffers[name] for name in device.bindings)
            entries = [{"binding": at, "resource": {"buffer": buffer}} for at, buffer in enumerate(buffers)]
            self._group = device.handle.create_bind_group(layout=device.layout, entries=entries)
        encoder = device.handle.create_command_encoder()
        encoder.clear_buffer(self._buffers["totals"])
        commands = encoder.begin_compute_pass()
        commands.set_bind_group(0, self._group)
        for kernel, across, down in passes:
            commands.set_pipeline(device.kernels[kernel])
            commands.dispatch_workgroups(across, down)
        commands.end()
        encoder.copy_buffer_to_buffer(self._buffers[result], 0, readback, 0, size)
        device.handle.queue.submit([encoder.finish()])
        readback.map_sync("READ", 0, size)
        # NumPy copies without the GIL, so the other meshers carry on.
        np.frombuffer(self._shared.buf, np.uint8, size)[:] = np.frombuffer(readback.read_mapped(copy=False), np.uint8)
        readback.unmap()

    def close(self) -> None:
        for buffer in self._buffers.values():
            buffer.destroy()


class Server:
    def __init__(self, replies: BinaryIO) -> None:
        self._replies = replies
        self._lock = threading.Lock()
        self._adapters: list[Any] = []
        self._sets: dict[int, BufferSet] = {}

    def list_adapters(self, software: bool) -> list[tuple[str, bool]]:
        """The name of each, and whether the CPU emulates it."""
        self._adapters = _adapters(software)
        return [(each.info["device"], each.info["adapter_type"] == "CPU") for each in self._adapters]

    def open(self, adapter: int, source: str, bindings: dict[str, str], kernels: list[str]) -> int:
        """Returns the size of the largest buffer."""
        self._device = Device(self._adapters[adapter], source, bindings, kernels)
        limits = self._device.handle.limits
        return min(limits["max-storage-buffer-binding-size"], limits["max-buffer-size"])

    def execute(self, owner: int, commands: list[tuple[Any, ...]]) -> None:
        """Each command is a method of the owner's `BufferSet`, and its arguments."""
        if owner not in self._sets:
            self._sets[owner] = BufferSet(self._device)
        for method, *arguments in commands:
            getattr(self._sets[owner], method)(*arguments)

    def release(self, owner: int) -> None:
        if buffers := self._sets.pop(owner, None):
            buffers.close()

    def answer(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        try:
            reply = number, None, getattr(self, method)(*arguments)
        except Exception as error:
            reply = number, str(error) or type(error).__name__, None  # type: ignore[assignment]
        with self._lock:
            pickle.dump(reply, self._replies)
            self._replies.flush()


def serve() -> None:
    # Drivers print, and on Windows a library that is loading waits for any read of the standard input.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    resource_tracker.register = lambda name, rtype: None  # the parent owns the shared memory
    server = Server(replies)
    pool = ThreadPoolExecutor(_THREADS)
    try:
        while True:
            pool.submit(server.answer, *pickle.load(requests))
    finally:
        os._exit(0)  # without waiting for a driver that may hang


if __name__ == "__main__":
    serve()
