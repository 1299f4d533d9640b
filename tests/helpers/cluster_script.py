"""Bakes on a loopback cluster, and ends one of its workers as soon as the first tile is done."""

import os
import sys
import threading
import time
from pathlib import Path

import distributed

from karst.__main__ import main


def end_a_worker(client, ended):
    while not any(Path(sys.argv[-1]).glob("*.glb")):
        time.sleep(0.01)
    ended.append(min(client.run(os.getpid).values()))
    os.kill(ended[0], 9)


if __name__ == "__main__":
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        ended = []
        threading.Thread(target=end_a_worker, args=(client, ended), daemon=True).start()
        status = main(["bake", "--scheduler", cluster.scheduler_address, *sys.argv[1:]])
    sys.exit(status or not ended)
