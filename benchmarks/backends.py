import os

from timing import Result, best_of, ms

import karst


def gpu():
    from karst.core.gpu.device import GpuError, open_device
    from karst.core.settings.streaming import LodSettings, default_threads
    from karst.core.streaming.blocking import mesh_view

    try:
        card = open_device(software=False).name
    except GpuError as error:
        print(f"| THE GPU BENCHMARK DID NOT RUN | | | {error} |")
        return
    threads = default_threads()
    for preset, target in ("caves", ">= 10"), ("alpine", ">= 5"):
        world = karst.World(karst.Landscape.preset(preset))
        view = world._field, LodSettings(), world.raycast((0, 0, 5000), (0, 0, -1)).position
        ways = (1, "cpu"), (threads, "cpu"), (0, "gpu"), (threads, "hybrid")
        one, every, alone, hybrid = best_of(7, *(lambda way=way, view=view: mesh_view(*view, *way) for way in ways))
        yield Result(f"The GPU on `{preset}`: times one CPU thread", one / alone, target, f"{ms(alone, one)}, {card}")
        detail = f"{ms(hybrid, alone)} for the GPU, and {ms(every)} for {threads} threads of {os.cpu_count()}"
        yield Result(f"Hybrid on `{preset}`: times the faster of the two", min(every, alone) / hybrid, ">= 1", detail)
