"""Giving the terrain more time between frames that are slow anyway."""

_SLOW_FRAME_SECONDS = 0.1
_SHARE_OF_A_FRAME = 0.3
_LONGEST_SECONDS = 0.6


class FramePace:
    """While there is work, the timer runs after every frame. So the gaps between its steps are the frames' times."""

    def __init__(self) -> None:
        self._busy_end: float | None = None
        self._last_gap = 0.0

    def deadline(self, now: float) -> float:
        """Until when a step that starts now may go on ticking."""
        gap = 0.0 if self._busy_end is None else now - self._busy_end
        frame, self._last_gap = min(gap, self._last_gap), gap  # one long gap may be a save or a dialog
        return now + min(frame * _SHARE_OF_A_FRAME, _LONGEST_SECONDS) if frame > _SLOW_FRAME_SECONDS else now

    def note_end(self, now: float, is_busy: bool) -> None:
        self._busy_end = now if is_busy else None
