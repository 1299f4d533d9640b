"""Finding a GPU, and compiling the kernels for it."""

import contextlib
import threading
import traceback
from collections.abc import Iterator
from typing import Any

from ..base.errors import KarstError
from .shader_source import wgsl

BUFFERS = "world", "batch", "pool", "columns", "samples", "rows", "totals", "output"  # in the order of their bindings
_READ_ONLY = 3
_KERNELS = "survey", "fill", "pack_signs", "count_cells", "scan", "write_cells", "finish", "read_paint"
_KINDS = "DiscreteGPU", "IntegratedGPU", "Unknown", "CPU"  # best first
_lock = threading.Lock()
_opened: "Device | None" = None
_instance_is_set_up = False


class GpuError(KarstError):
    """The GPU cannot be used, for a reason that the CPU does not share."""


class Device:
    def __init__(self, adapter: Any) -> None:
        self.name: str = adapter.info["device"]
        self.is_software = adapter.info["adapter_type"] == "CPU"
        self.column_seconds = 0.005  # how long the last batch kept its thread waiting, for each column
        self.handle = adapter.request_device_sync()
        self.largest_buffer: int = min(
            self.handle.limits[name] for name in ("max-storage-buffer-binding-size", "max-buffer-size")
        )
        entries = [
            {
                "binding": at,
                "visibility": "COMPUTE",
                "buffer": {"type": "read-only-storage" if at < _READ_ONLY else "storage"},
            }
            for at in range(len(BUFFERS))
        ]
        self.layout = self.handle.create_bind_group_layout(entries=entries)
        module = self.handle.create_shader_module(code=wgsl())
        layout = self.handle.create_pipeline_layout(bind_group_layouts=[self.layout])
        self.kernels = {
            name: self.handle.create_compute_pipeline(layout=layout, compute={"module": module, "entry_point": name})
            for name in _KERNELS
        }


def _adapters() -> list[Any]:
    global _instance_is_set_up
    try:
        import wgpu
        from wgpu.backends.wgpu_native.extras import set_instance_extras
    except (ImportError, OSError) as error:
        raise GpuError(f"The GPU backend needs the package wgpu ({error}).") from error

    if not _instance_is_set_up:
        _instance_is_set_up = True
        # Probing OpenGL would disturb Blender's own context. Another add-on may have been here first.
        with contextlib.suppress(RuntimeError):
            set_instance_extras(backends=["Primary"])
    usable = [each for each in wgpu.gpu.enumerate_adapters_sync() if "GL" not in each.info["backend_type"]]
    return sorted(usable, key=lambda each: _KINDS.index(kind) if (kind := each.info["adapter_type"]) in _KINDS else 2)


def _is_from_wgpu(error: Exception) -> bool:
    """Whether wgpu raised it, and not about the arguments that Karst gave it."""
    *_, (coords, _) = traceback.walk_tb(error.__traceback__)
    misuse = TypeError, ValueError, LookupError, AttributeError, AssertionError, MemoryError
    return coords.f_globals.get("__name__", "").partition(".")[0] == "wgpu" and not isinstance(error, misuse)


@contextlib.contextmanager
def gpu_failures(device: Device | None = None) -> Iterator[None]:
    """Turn wgpu's failures into `GpuError`, and drop the device. A fault in Karst's own code passes as it is."""
    try:
        yield
    except Exception as error:
        if not _is_from_wgpu(error):
            raise
        _forget(device)
        reason = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise GpuError(f"The GPU failed: {reason}.") from error


def open_device(software: bool) -> Device:
    """The best adapter, shared by the whole process. This can take seconds, the first time."""
    global _opened
    with _lock:
        if _opened is None or (_opened.is_software and not software):
            with gpu_failures():
                adapters = [each for each in _adapters() if software or each.info["adapter_type"] != "CPU"]
                if not adapters:
                    raise GpuError("No GPU with Vulkan, Metal or DirectX 12 was found.")
                _opened = Device(adapters[0])
        return _opened


def _forget(device: Device | None) -> None:
    """After a failure, so that the next try starts afresh."""
    global _opened
    if device is not None:
        with _lock:
            if _opened is device:
                _opened = None
