"""What a running terrain costs."""

import time
from collections import Counter, deque
from typing import Any

from ...core.chunks.scratch import scratch_bytes
from ...core.field.material.stage import BARE
from ...core.streaming.streamer import Streamer
from ...core.streaming.workers import Workers
from ..display.display import Display
from ..storage.terrain_state import TerrainState

_WINDOW_SECONDS = 2.0


class Meter:
    """Rates and the peak are over the last two seconds."""

    def __init__(self) -> None:
        self._tick_ms = 0.0
        self._ticks: deque[tuple[float, float, float, int]] = deque()  # when, how long, and the workers' totals

    def note(self, started: float, streamer: Streamer) -> None:
        now = time.perf_counter()
        spent = (now - started) * 1000
        self._tick_ms += (spent - self._tick_ms) / 10 if self._ticks else spent
        self._ticks.append((now, spent, streamer.workers.busy_seconds, streamer.workers.builds))
        while self._ticks[0][0] < now - _WINDOW_SECONDS:
            self._ticks.popleft()

    def figures(self, streamer: Streamer | None) -> dict[str, float]:
        workers = streamer.workers if streamer else Workers()
        mesher = streamer.gpu_worker.mesher if streamer and streamer.gpu_worker else None
        then, _, busy, builds = self._ticks[0] if self._ticks else (0, 0, 0, 0)
        seconds = time.perf_counter() - then
        return {
            "tick_ms": self._tick_ms,
            "peak_tick_ms": max([self._tick_ms, *(tick[1] for tick in self._ticks)]),
            "worker_ms_per_second": (workers.busy_seconds - busy) * 1000 / seconds,
            "builds_per_second": (workers.builds - builds) / seconds,
            "mean_build_ms": workers.build_seconds * 1000 / max(workers.builds, 1),
            "queue": len(workers),
            "gpu_ms": mesher.last_seconds * 1000 if mesher else 0.0,
            "gpu_memory": mesher.buffers.nbytes if mesher else 0,
        }


def counts(streamer: Streamer | None, display: Display) -> dict[str, Any]:
    chunks, triangles = Counter[int](), Counter[int]()
    for content in streamer.shown.values() if streamer else ():
        chunks[content.chunks[0].task.level] += len(content.chunks)
    for slot in display.shown.values():
        triangles[slot.lod] += slot.triangles
    return {
        "objects": len(display.shown),
        "chunks": chunks.total(),
        "triangles": triangles.total(),
        "chunks_per_lod": dict(sorted(chunks.items())),
        "triangles_per_lod": dict(sorted(triangles.items())),
    }


def memory(state: TerrainState, streamer: Streamer | None, display: Display) -> dict[str, int]:
    """Bytes by owner."""
    edits = state.storage.edits
    elevation = state.storage.elevation
    chunks = set()
    paint = sum(blocks.nbytes_from(BARE) for blocks in (edits.tiles, edits.bricks))
    if streamer:
        chunks = {chunk for content in streamer.shown.values() for chunk in content.chunks}
        chunks.update(streamer.caches.chunks.values())
    return {
        "sample_cache": streamer.caches.sampled_bytes if streamer else 0,
        "edits": edits.tiles.nbytes_from(0) + edits.bricks.nbytes_from(0) - paint,
        "paint": paint,
        "scatter": edits.densities.nbytes_from(0) + display.scatter.nbytes,
        "shapes": state.shapes.shown.nbytes,
        "heightmap": elevation.levels.nbytes if elevation else 0,
        "undo": sum(state.storage.superseded),
        "buffers": scratch_bytes(),
        "meshes": sum(chunk.packed.nbytes for chunk in chunks) + sum(slot.nbytes for slot in display.pool.slots),
    }
