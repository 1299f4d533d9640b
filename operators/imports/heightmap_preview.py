"""The preview in the heightmap dialog, which a thread makes so that a large file does not hold Blender up."""

import contextlib
import threading
from typing import TYPE_CHECKING, Any

import bpy
import bpy.utils.previews

from ...core.base.errors import log_and_summarise

if TYPE_CHECKING:
    from ...core.heightmaps.dialog.choices import Choices

_PATIENCE_SECONDS = 0.15  # a small file is shown at once
_POLL_SECONDS = 0.1


class _OutdatedError(Exception):
    pass


class LivePreview:
    """Lasts as long as its dialog. The thread reads for the latest choices, and ends when it has caught up."""

    def __init__(self, source: contextlib.AbstractContextManager[Any]) -> None:
        from ...core.heightmaps.dialog.preview import Preview, Previewer

        self._stack = contextlib.ExitStack()
        self._source = self._stack.enter_context(source)
        self._previewer = Previewer()
        self._icons = bpy.utils.previews.new()
        self._icon = self._icons.new("hillshade")
        self._stack.callback(bpy.utils.previews.remove, self._icons)
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._wanted: Choices | None = None
        self._region: Any = None
        self._drawn: object = None
        self._pictured: object = None
        self._poller = self._poll  # a timer is known by its very object
        self.latest = Preview()
        self.share: float | None = None  # how far the reading is, while it goes on
        bpy.app.timers.register(self._poller, first_interval=_POLL_SECONDS)

    def follow(self, choices: "Choices", region: Any) -> None:
        """Call this as the dialog is drawn."""
        self._region = region
        started = None
        with self._lock:
            if choices != self._wanted:
                self._wanted, self.share = choices, 0.0
                if self._thread is None:
                    started = self._thread = threading.Thread(target=self._run, name="karst-heightmap", daemon=True)
        if started:
            started.start()
            started.join(_PATIENCE_SECONDS)
        self._drawn = self._state

    @property
    def icon(self) -> int:
        picture = self.latest.picture
        if picture is None:
            return 0
        if picture is not self._pictured:
            self._pictured = picture
            self._icon.image_size = picture.shape[:2]
            self._icon.image_pixels_float.foreach_set(picture[::-1].reshape(-1))
        return int(self._icon.icon_id)

    def close(self) -> None:
        with self._lock:
            self._wanted, thread = None, self._thread
        if thread:
            thread.join()
        if bpy.app.timers.is_registered(self._poller):
            bpy.app.timers.unregister(self._poller)
        self._stack.close()

    @property
    def _state(self) -> object:
        return id(self.latest), self.share and round(self.share, 1)

    def _poll(self) -> float:
        if self._region and self._state != self._drawn:
            self._region.tag_refresh_ui()
            self._region.tag_redraw()
        return _POLL_SECONDS

    def _run(self) -> None:
        done = None
        while True:
            with self._lock:
                choices = self._wanted
                if choices is None or choices == done:
                    self._thread = self.share = None
                    return
            try:
                self._read(choices)
                done = choices
            except _OutdatedError:
                done = None
            except Exception as error:
                self.latest, done = self.latest._replace(problem=log_and_summarise(error)), choices

    def _read(self, choices: "Choices") -> None:
        def on_progress(share: float) -> None:
            if choices != self._wanted:
                raise _OutdatedError
            self.share = share

        for preview in self._previewer.previews(self._source, choices, on_progress):
            # The last picture stays until there is a new one, so that the dialog does not flicker.
            if preview.picture is None and not preview.problem and self.latest.picture is not None:
                preview = self.latest._replace(shape=preview.shape, cell_size=preview.cell_size, problem="")
            self.latest = preview
