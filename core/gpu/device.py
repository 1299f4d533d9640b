"""Finding a GPU, and talking to the process that owns it."""

import atexit
import contextlib
import itertools
import pickle
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from ..base.errors import KarstError
from ..base.processes import start_script
from .shader_source import wgsl

_READ, _WRITE = "read-only-storage", "storage"
# In the order of wgsl/buffers.wgsl.
BINDINGS = dict.fromkeys(("code", "batch", "pool"), _READ) | dict.fromkeys(
    ("columns", "samples", "rows", "totals", "output"), _WRITE
)
_KERNELS = ["run_heights", "run_volume", "pack_signs", "count_cells", "scan", "write_cells", "finish"]
_TIMEOUT_SECONDS = 300  # DirectX 12 may take a minute to compile, and a software adapter as long for one batch
_LONGEST_REASON = 200
_LOST = "The GPU was lost, as happens when its driver is reset or updated."
_lock = threading.Lock()
_opened: "Device | None" = None
_running: set["DeviceProcess"] = set()


class GpuError(KarstError):
    """The GPU cannot be used, for a reason that the CPU does not share."""


class DeviceProcess:
    """Any thread may call it. It is ended by its first failure."""

    def __init__(self) -> None:
        try:
            self._process = start_script(Path(__file__).with_name("device_process.py"))
        except OSError as error:
            raise GpuError(f"The GPU's process could not be started: {error}.") from error
        self.pid = self._process.pid
        self.is_alive = True
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Any]] = {}
        self._lock = threading.Lock()
        self._reader = threading.Thread(target=self._read_replies, name="karst-gpu-replies", daemon=True)
        self._reader.start()
        _running.add(self)

    def call(self, method: str, *arguments: Any) -> Any:
        """A method of `device_process.Server`."""
        assert self._process.stdin
        reply: Future[Any] = Future()
        with self._lock:
            if not self.is_alive:
                raise GpuError(_LOST)
            number = next(self._numbers)
            self._waiting[number] = reply
            with contextlib.suppress(OSError):  # it has died, which the reader is about to report
                pickle.dump((number, method, arguments), self._process.stdin)
                self._process.stdin.flush()
        try:
            return reply.result(_TIMEOUT_SECONDS)
        except TimeoutError:
            self.close()
            raise GpuError("The GPU stopped answering.") from None
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._process.kill()
        self._reader.join()

    def _read_replies(self) -> None:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), self._process.stdout as replies:
            while True:
                number, error, result = pickle.load(replies)
                if error is None:
                    self._waiting.pop(number).set_result(result)
                else:
                    reason = " ".join(error.split())[:_LONGEST_REASON].rstrip(".")
                    self._waiting.pop(number).set_exception(GpuError(f"The GPU failed: {reason}."))
        self._process.kill()
        self._process.wait()
        with self._lock:
            self.is_alive = False
            with contextlib.suppress(OSError):
                self._process.stdin.close()
            while self._waiting:
                self._waiting.popitem()[1].set_exception(GpuError(_LOST))
        _running.discard(self)


class Device:
    """An adapter, with the kernels compiled for it."""

    def __init__(self, process: DeviceProcess, adapter: int, name: str, is_software: bool) -> None:
        self.process = process
        self.name = name
        self.is_software = is_software
        self.column_seconds = 0.005  # how long the last batch kept its thread waiting, for each column
        self.largest_buffer: int = process.call("open", adapter, wgsl(), BINDINGS, _KERNELS)


def _first_that_works(software: bool) -> Device:
    failure = GpuError("No GPU with Vulkan, Metal or DirectX 12 was found.")
    adapter = 0
    while True:
        process = DeviceProcess()
        adapters = process.call("list_adapters", software)
        if adapter >= len(adapters):
            process.close()
            raise failure
        try:
            return Device(process, adapter, *adapters[adapter])
        except GpuError as error:
            failure = failure if adapter else error  # that of the best adapter
        adapter += 1


def open_device(software: bool) -> Device:
    """The best adapter that works, shared by the whole process. This can take seconds, the first time."""
    global _opened
    with _lock:
        if _opened is None or not _opened.process.is_alive or (_opened.is_software and not software):
            _opened = _first_that_works(software)
        return _opened


@atexit.register
def close_devices() -> None:
    for process in list(_running):
        process.close()
