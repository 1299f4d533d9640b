"""The GPU and hybrid backends against the CPU."""

import functools
import os

from scenes import default_view
from timing import Result, best_of, ms


def gpu():
    from karst.core.gpu.device import GpuError, open_device
    from karst.core.settings.streaming import default_threads

    try:
        card = open_device(software=False).name
    except GpuError as error:
        print(f"| THE GPU BENCHMARK DID NOT RUN | | | {error} |")
        return
    for preset in "alpine", "caves":
        view = default_view(preset)
        every, alone, hybrid = best_of(9, *(functools.partial(view, backend=each) for each in ("cpu", "gpu", "hybrid")))
        yield Result(f"The default view of `{preset}` on the GPU, with readback: ms", alone * 1000, "<= 60", card)
        detail = f"{ms(hybrid, alone)} for the GPU, and {ms(every)} for {default_threads()} threads of {os.cpu_count()}"
        yield Result(f"Hybrid on `{preset}`: times the faster of the two", min(every, alone) / hybrid, ">= 1", detail)
