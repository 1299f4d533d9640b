"""How a brush follows the mouse: trailing behind it, and going on while it rests."""

import math

Pixel = tuple[float, float]
_STILL_PIXELS = 3
_LONGEST_STALL = 1.0  # seconds; the mouse may have moved on unseen during a longer one


class Leash:
    """The brush stays where it is until the line to the mouse is taut, so a tremor never reaches it."""

    def __init__(self, start: Pixel, length: float) -> None:
        self.brush = start
        self.length = length

    def pull(self, mouse: Pixel) -> Pixel:
        distance = math.dist(self.brush, mouse)
        if distance > self.length:
            share = self.length / distance
            self.brush = mouse[0] + (self.brush[0] - mouse[0]) * share, mouse[1] + (self.brush[1] - mouse[1]) * share
        return self.brush


class Rest:
    """Counts the time for which the mouse has been still, after a delay that a click or a slow drag stays within."""

    def __init__(self, delay: float) -> None:
        self._delay = delay
        self._pixel: Pixel = math.inf, math.inf
        self._since = math.inf

    def note(self, mouse: Pixel, now: float) -> None:
        if math.dist(mouse, self._pixel) > _STILL_PIXELS:
            self._pixel = mouse
            self._since = now + self._delay

    def take(self, now: float, least: float = 0.0) -> float:
        """The seconds of rest that have not been taken yet, or 0 while they are fewer than `least`."""
        seconds = now - self._since
        if seconds < least:
            return 0.0
        self._since = now
        return min(seconds, _LONGEST_STALL)
