"""What must stay flat: the memory, files, threads and children of the sidecars that live on, and SQLite's logs."""

from collections import defaultdict
from contextlib import suppress
from statistics import median

import psutil

_ALLOWANCES = {"memory_mb": 8, "open_files": 12, "threads": 12, "children": 4, "wal_mb": 5}
"""By how much the last third of a run may exceed the middle one. A log fills to 4 MB before it is used again."""


class Gauges:
    def __init__(self, home, clients):
        self._home = home
        self._processes = {client.name: psutil.Process(client.sidecar.process.pid) for client in clients}
        self._samples = defaultdict(list)

    def sample(self):
        for name, process in self._processes.items():
            self._samples["memory_mb", name].append(process.memory_info().rss / 2**20)
            self._samples["open_files", name].append(process.num_fds())
            self._samples["threads", name].append(process.num_threads())
            self._samples["children", name].append(len(process.children()))
        for log in self._home.rglob("*.db-wal"):
            with suppress(FileNotFoundError):
                self._samples["wal_mb", log.name].append(log.stat().st_size / 2**20)

    def thirds(self):
        return {" ".join(key): self._thirds(key) for key in sorted(self._samples)}

    def growth(self):
        """The first third is left out, as modules load and caches fill then."""
        grown = {gauge: [] for gauge in _ALLOWANCES}
        for gauge, name in self._samples:
            _, middle, last = self._thirds((gauge, name))
            if last > middle + _ALLOWANCES[gauge]:
                grown[gauge].append(f"{name} grew from {middle} to {last}")
        return grown

    def _thirds(self, key):
        """A log's peak in each, and the median of anything else."""
        samples, typical = self._samples[key], max if key[0] == "wal_mb" else median
        parts = (samples[len(samples) * n // 3 : len(samples) * (n + 1) // 3] for n in range(3))
        return [round(typical(part or [0]), 1) for part in parts]
