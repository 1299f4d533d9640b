"""Running tile jobs in other processes, on this machine or on a Dask cluster.

bpy works on a main thread only, so each worker bakes through a child process of its own. A child is
given the terrain as a .blend once, and then one job a line, as JSON.
"""

import atexit
import contextlib
import json
import shutil
import tempfile
import threading
import time
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from ...core.base.errors import KarstError, log
from ...core.base.files import os_errors_as_karst, scratch_folder, with_retries
from ...core.base.processes import start_python
from ..jobs import Baked, Source, TileJob

Result = dict[str, Baked]  # by part
REPLY = "karst-reply "
_CONNECT_SECONDS, _WAIT_SECONDS = 10, 0.05


class Child:
    def __init__(self, blend: bytes) -> None:
        self.blend = blend
        self._folder = Path(tempfile.mkdtemp(prefix="karst-"))
        (self._folder / "terrain.blend").write_bytes(blend)
        command = "-m", f"{__package__}.worker_main", self._folder
        self._process = start_python(*command, env={"PYTHONIOENCODING": "utf-8"}, encoding="utf-8", errors="replace")
        atexit.register(self.close)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def bake(self, job: str) -> Result:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError):
            print(job, file=self._process.stdin, flush=True)
        line = next((line for line in self._process.stdout if REPLY in line), None)
        if line is None:
            raise KarstError(f"A bake process ended with status {self._process.wait()}; it may have run out of memory.")
        reply = json.loads(line.partition(REPLY)[2])
        if "error" in reply:
            raise KarstError(reply["error"])
        with os_errors_as_karst("read", self._folder):
            return {
                part: Baked({name: self._take(name) for name in names}, info)
                for part, (names, info) in reply["parts"].items()
            }

    def _take(self, name: str) -> bytes:
        data = with_retries((self._folder / name).read_bytes)
        with contextlib.suppress(OSError):  # it goes with the folder
            (self._folder / name).unlink()
        return data

    def close(self) -> None:
        atexit.unregister(self.close)
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


_children: dict[int, Child] = {}


def bake_in_child(blend: bytes, job: str) -> Result:
    """What a pool's thread or a Dask worker runs. Each thread keeps its child for the next job."""
    thread = threading.get_ident()
    if (child := _children.get(thread)) and not (child.alive and child.blend == blend):
        _children.pop(thread).close()
    if thread not in _children:
        _children[thread] = Child(blend)
    return _children[thread].bake(job)


def _snapshot(source: Source) -> bytes:
    import bpy

    with scratch_folder() as folder:
        path = folder / "terrain.blend"
        bpy.data.libraries.write(str(path), {source.terrain}, path_remap="ABSOLUTE", fake_user=True)
        return with_retries(path.read_bytes)


def _request(source: Source, job: TileJob) -> str:
    return json.dumps([source.terrain.name, job._replace(options=job.options.to_dict())])  # type: ignore[arg-type]


def run_in_processes(
    count: int, source: Source, jobs: list[TileJob]
) -> Generator[tuple[TileJob, Result] | None, None, None]:
    blend = _snapshot(source)
    waiting = jobs[::-1]
    pool = ThreadPoolExecutor(count)
    running: dict[Future[Result], TileJob] = {}
    try:
        while waiting or running:
            while waiting and len(running) < count:
                running[pool.submit(bake_in_child, blend, _request(source, waiting[-1]))] = waiting[-1]
                waiting.pop()
            finished = wait(running, _WAIT_SECONDS, FIRST_COMPLETED).done
            for future in finished:
                yield running.pop(future), future.result()
            if not finished:
                yield None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        while _children:
            _children.popitem()[1].close()


def run_on_cluster(
    address: str, source: Source, jobs: list[TileJob]
) -> Generator[tuple[TileJob, Result] | None, None, None]:
    """Dask runs a tile again elsewhere if its worker dies."""
    try:
        import distributed
    except ImportError:
        raise KarstError('A cluster needs Dask; install Karst with the extra: pip install ".[cluster]".') from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KarstError(f"Cannot reach a Dask scheduler at {address}: {error}.") from None
    with client:
        # As a task, unlike scattered data, the terrain can be made again when a worker is lost with it.
        blend = client.submit(bytes, _snapshot(source))
        waiting = jobs[::-1]
        running = dict[Any, TileJob]()
        finished = distributed.as_completed(loop=client.loop)
        had_workers = True
        while waiting or running:
            threads = sum(client.nthreads().values())
            if had_workers and not threads:
                log.warning("Karst: the scheduler at %s has no workers; waiting for one to join.", address)
            had_workers = threads > 0
            while waiting and len(running) < 2 * max(threads, 1):
                future = client.submit(bake_in_child, blend, _request(source, waiting[-1]), pure=False, retries=1)
                running[future] = waiting.pop()
                finished.add(future)
            if not finished.has_ready():
                time.sleep(_WAIT_SECONDS)
                yield None
                continue
            future = next(finished)
            try:
                yield running.pop(future), future.result()
            except (distributed.KilledWorker, distributed.CancelledError, ImportError) as error:
                raise KarstError(
                    f"The cluster could not bake a tile: {error}. Each worker needs Karst and bpy."
                ) from None
