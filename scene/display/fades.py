"""Cross-fades between the meshes that a swap shows and those that it replaces."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ...shaders.dither import WINDOW
from .object_pool import ObjectPool, PooledObject

# Two meshes at exactly the same depth confuse both engines, so a ghost sinks a little.
_GHOST_SINK = 0.001


@dataclass(eq=False)
class _Fade:
    """Meshes that fade as one: the arriving take the share of the pattern that the ghosts give up."""

    started: float
    seconds: float
    groups: set[int] = field(default_factory=set)
    arriving: set[PooledObject] = field(default_factory=set)
    ghosts: set[PooledObject] = field(default_factory=set)

    def progress(self, now: float) -> float:
        return (now - self.started) / self.seconds


class Fades:
    def __init__(self, pool: ObjectPool) -> None:
        self._pool = pool
        self._fades: list[_Fade] = []

    @property
    def ghosts(self) -> list[PooledObject]:
        return [slot for fade in self._fades for slot in fade.ghosts]

    def start(
        self,
        groups: Collection[int],
        arriving: list[PooledObject],
        leaving: list[PooledObject],
        seconds: float,
        now: float,
    ) -> None:
        """A swap that touches a running fade joins it. So no chunk has two ghosts, and no pixel none."""
        touched = [fade for fade in self._fades if not fade.groups.isdisjoint(groups)]
        if not seconds:
            for fade in touched:
                self._finish(fade)
            for slot in leaving:
                self._pool.retire(slot)
            for slot in arriving:
                slot.set(WINDOW, (0, 0, 0))
            return
        progress = max((fade.progress(now) for fade in touched), default=0)
        seconds = min([seconds, *(fade.seconds for fade in touched)])
        joined = _Fade(now - progress * seconds, seconds, set(groups), set(arriving))
        for fade in touched:
            self._fades.remove(fade)
            joined.groups |= fade.groups
            joined.arriving |= fade.arriving
            joined.ghosts |= fade.ghosts
        for slot in leaving:
            if slot in joined.arriving:
                joined.arriving.remove(slot)
                self._pool.retire(slot)
            else:
                joined.ghosts.add(slot)
                slot.show(sink=_GHOST_SINK * 2**slot.lod)
        self._fades.append(joined)

    def advance(self, now: float) -> bool:
        """True while anything fades."""
        for fade in list(self._fades):
            if (progress := fade.progress(now)) >= 1:
                self._finish(fade)
                continue
            # Whole steps of the pattern, so that both sides round the same way.
            share = round(progress * 64) / 64
            for slot in fade.arriving:
                slot.set(WINDOW, (0, 1 - share, 0))
            for slot in fade.ghosts:
                slot.set(WINDOW, (share, 0, 0))
        return bool(self._fades)

    def make_room(self) -> None:
        """Ghosts give up their objects before the pool outgrows its capacity."""
        while not self._pool.spare and self._fades:
            self._finish(self._fades[0])

    def finish(self) -> None:
        while self._fades:
            self._finish(self._fades[0])

    def forget(self) -> None:
        self._fades.clear()

    def _finish(self, fade: _Fade) -> None:
        self._fades.remove(fade)
        for slot in fade.arriving:
            slot.set(WINDOW, (0, 0, 0))
        for slot in fade.ghosts:
            self._pool.retire(slot)
