"""Keeping the rivers and lakes that Karst finds in step with the landscape."""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from ...core.field.snapshot import Field
from ...core.field.water.waters import RiverNetwork, network_key
from ...core.water.network import current_network, is_current
from ..storage.snapshot import TerrainSnapshot

_PAUSE_SECONDS = 0.25  # after a change, since a drag is likely to make another
_TURN_SECONDS = 0.02


def _request(field: Field) -> object:
    """Equal while the same search is wanted."""
    return network_key(field.landscape), field.landscape.rivers.automatic, field.waters.network


class RiverTracker:
    def __init__(self, state: TerrainSnapshot) -> None:
        self.is_searching = False
        self._state = state
        self._pool = ThreadPoolExecutor(1, "karst-rivers")
        self._request: object = None
        self._due = 0.0
        self._search: Future[RiverNetwork | None] | None = None

    @property
    def is_under_way(self) -> bool:
        return self._search is not None and not self._search.done()

    def tick(self) -> bool:
        """True while a search is wanted. It waits for the drainage."""
        state = self._state
        field = state.stored
        self.is_searching = False
        if not state.is_drained:
            self._forget()
        elif is_current(field) or not state.streaming.threads or self._has_result(field):
            self.finish()
        else:
            self.is_searching = True
            if self._request != (request := _request(field)):
                self._forget()
                self._request = request
                self._due = time.perf_counter() + _PAUSE_SECONDS * (field.waters.network is not None)
            if self._search is None and time.perf_counter() >= self._due:
                self._search = self._pool.submit(current_network, field)
        return self.is_searching

    def give_way(self) -> None:
        """A script that ticks in a loop would keep the GIL from the search."""
        if self.is_searching:
            time.sleep(_TURN_SECONDS)

    def finish(self) -> None:
        """Search, however long that takes, and store the result. The drainage must be solved."""
        field = self._state.stored
        search = self._search if self._search and self._request == _request(field) else None
        self._state.keep_network(search.result() if search else current_network(field))
        self._forget()
        self.is_searching = False

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _has_result(self, field: Field) -> bool:
        return self._search is not None and self._search.done() and self._request == _request(field)

    def _forget(self) -> None:
        if self._search:
            self._search.cancel()
        self._search = self._request = None
