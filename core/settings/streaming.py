"""The settings that say how much terrain is shown, and how it arrives."""

import functools
from dataclasses import dataclass

import psutil

from .declaration import Off, Settings, setting

BACKENDS = "cpu", "gpu", "hybrid"
LEAST_DETAIL = 0.5
MOST_DETAIL = 12
MOST_THREADS = 64
_MOST_DEFAULT_THREADS = 16


@dataclass(frozen=True)
class LodSettings(Settings):
    view_distance: float = setting(
        4096.0, "View Distance", "How far the ground reaches from the viewer", 1, 500_000, "m"
    )
    split_factor: float = setting(
        2.5,
        "View Detail",
        "Higher keeps fine ground further off: a chunk is split while the viewer is within this many of its widths",
        LEAST_DETAIL,
        MOST_DETAIL,
    )
    lod_levels: int = setting(10, "LOD Levels", "How many resolutions there are, each half the last", 1, 12)
    chunk_cells: int = setting(32, "Chunk Cells", "Cells along the side of a chunk", 16, 64)


@dataclass(frozen=True)
class StreamingSettings(Settings):
    move_threshold: float = setting(
        8.0, "Move Threshold", "How far the viewer moves before detail follows", 0, 1000, "m"
    )
    swap_linger: float = setting(0.25, "Swap Linger", "How long detail stays after the viewer leaves it", 0, 10, "s")
    upload_budget: float = setting(6.0, "Budget", "Time that one tick may spend writing meshes", 0.5, 100, "ms")
    upload_count: int = setting(16, "Upload Count", "Most meshes that one tick writes, and most that it clears", 1, 256)
    workers: int = setting(
        -1,
        "Workers",
        "Threads that build chunks. With none, they are built within the upload budget",
        -1,
        MOST_THREADS,
        off=Off(-1, "Automatic", 2),
    )

    @property
    def threads(self) -> int:
        return self.workers if self.workers >= 0 else default_threads()


@dataclass(frozen=True)
class GpuSettings(Settings):
    backend: str = setting(
        "cpu", "Backend", "What builds the chunks: the CPU, the GPU, or both. The meshes are the same", choices=BACKENDS
    )
    gpu_jobs: int = setting(256, "Jobs in Flight", "Most chunks that the GPU works on at once", 1, 2048)
    gpu_memory: int = setting(1024, "Memory (MB)", "Most GPU memory to take, with the edits", 1, 65_536)
    software_gpu: bool = setting(False, "Software Adapter", "Accept a GPU that the CPU emulates. It is slow; for tests")


@functools.cache
def _usable_cores() -> int:
    """A farm's scheduler may give a process fewer than the machine has. macOS has no such limit."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1


def default_threads() -> int:
    """A core is left for Blender where there are enough. A view has too little work for more than sixteen."""
    cores = _usable_cores()
    return cores if cores <= 2 else min(cores - 1, _MOST_DEFAULT_THREADS)
