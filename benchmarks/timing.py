"""Timing work, and a figure with its target."""

import time
from typing import NamedTuple


class Result(NamedTuple):
    name: str
    value: float
    target: str  # such as ">= 2"; empty for none
    detail: str

    @property
    def met(self):
        sign, _, limit = self.target.partition(" ")
        return not limit or (self.value >= float(limit) if sign == ">=" else self.value <= float(limit))


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def best_of(rounds, *works):
    """Each one's least time, after a round to warm up. They take turns, so that noise falls on all alike."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)]
    return [min(each) for each in zip(*times[1:], strict=True)]


def ms(*times):
    return " against ".join(f"{each * 1000:,.1f} ms" for each in times)
