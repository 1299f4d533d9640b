"""The first compile, on a thread of its own."""

import threading

from ...core.base.errors import describe
from ...core.warm_up import stages


class WarmUp:
    def __init__(self) -> None:
        self.status = "Starting"  # empty once terrain can stream
        self.error = ""
        self._stopping = False
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._thread is None and self.status:
            self._stopping = False
            self._thread = threading.Thread(target=self._run, name="karst-compile", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """LLVM cannot be interrupted, so this waits for the current stage."""
        self._stopping = True
        if self._thread:
            self._thread.join()
        self._thread = None

    def _run(self) -> None:
        try:
            for status in stages():
                if self._stopping:
                    return
                self.status = status
        except Exception as error:
            self.error = f"Karst's kernels cannot be loaded. {describe(error)}"


warm_up = WarmUp()
