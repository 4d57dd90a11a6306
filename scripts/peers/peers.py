#!/usr/bin/env python3
"""Times clgauge's fastest rows beside their best peers, at small, odd and large sizes, and prints a table.

On an NVIDIA GPU it needs PyTorch and nvcc; on other devices, clpeak. Other arguments go to clgauge.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sweeps import SWEEPS, Sweep

OURS = ("tuned", "temporal", "matrix_unit")
UNITS = {"bytes_per_second": "GB/s", "flops_per_second": "GFLOP/s", "items_per_second": "G items/s"}


@dataclass(frozen=True)
class Row:
    family: str
    variant: str
    axes: str  # "n:1024/mask:3"
    seconds: float
    rate: float
    unit: str
    ceiling_share: float | None

    @staticmethod
    def of(stored: dict[str, Any]) -> "Row":
        family, variant, axes = stored["run_name"].removesuffix("/manual_time").split("/", 2)
        rate = stored["rate"]
        return Row(
            family,
            variant,
            axes,
            stored["real_time"],
            stored[rate],
            UNITS[rate],
            stored.get("ceiling_fraction"),
        )

    def point(self) -> dict[str, int]:
        return {axis: int(value) for axis, value in re.findall(r"(\w+):(\d+)", self.axes)}


@dataclass(frozen=True)
class Peer:
    name: str
    rate: float


PeerFinder = Callable[[Row], Iterator[Peer]]


class Clgauge:
    """Runs rows, and gathers them into one result."""

    def __init__(self, exe: Path, flags: list[str]) -> None:
        repeats = ["--benchmark_repetitions=3", "--benchmark_report_aggregates_only"]
        self.command = [str(exe), "--benchmark_time_unit=s", *repeats, *flags]
        self.result: dict[str, Any] = {"benchmarks": []}

    def run(self, pattern: str, *flags: str) -> list[Row]:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder) / "result.json"
            chosen = [f"--benchmark_filter={pattern}", f"--benchmark_out={out}", *flags]
            subprocess.run([*self.command, *chosen], check=True, stdout=sys.stderr)
            result = json.loads(out.read_text())
        medians = [row for row in result["benchmarks"] if row.get("aggregate_name") == "median"]
        self.result = {
            "context": result["context"] | self.result.get("context", {}),
            "benchmarks": self.result["benchmarks"] + medians,
        }
        return [Row.of(row) for row in medians]

    def context(self, key: str) -> str:
        return str(self.result["context"][key])


def run_sweep(clgauge: Clgauge, sweep: Sweep, peer_variants: list[str]) -> list[Row]:
    values = sweep.on_cpu if clgauge.context("cl_device_type") == "cpu" else sweep.on_gpu
    settings = [f"--set={axis}={','.join(map(str, each))}" for axis, each in values.items()]
    return clgauge.run(f"^{sweep.family}/({'|'.join([*OURS, *peer_variants])})/{sweep.only}", *settings)


def cuda_peers_of(row: Row) -> Iterator[Peer]:
    import cuda_peers  # only here, since it needs PyTorch

    for name, seconds_at in cuda_peers.peers_of(row.family, row.axes):
        yield Peer(name, row.rate * row.seconds / seconds_at(row.point()))


def clpeak_peers(device: str) -> PeerFinder:
    def peers_of(row: Row) -> Iterator[Peer]:
        if row.family == "flops":
            test = "--compute-sp"
        elif row.axes.startswith("op:read") and row.ceiling_share:  # beyond the caches, as clpeak's is
            test = "--global-bandwidth"
        else:
            return
        pinned = {"POCL_AFFINITY": "1", **os.environ}  # as clgauge's own runs are
        report = subprocess.check_output(["clpeak", "--use-event-timer", test], env=pinned, text=True)
        own = next(part for part in report.split("Device: ") if part.startswith(device))
        yield Peer("clpeak", 1e9 * max(float(rate) for rate in re.findall(r"float\d*\s*: ([\d.]+)", own)))

    return peers_of


def rows_beside(row: Row, rows: list[Row]) -> Iterator[Peer]:
    """The libraries and baselines that clgauge ran at the same point. `temporal` must also beat `tuned`."""
    for other in rows:
        is_peer = other.variant not in OURS or (row.variant, other.variant) == ("temporal", "tuned")
        if is_peer and other.axes == row.axes:
            yield Peer(f"`{other.variant}`", other.rate)


def in_billions(rate: float) -> str:
    return f"{rate / 1e9:.0f}" if rate >= 1e11 else f"{rate / 1e9:.3g}"


def print_beside_best_peers(rows: list[Row], outside_peers: PeerFinder) -> None:
    for row in rows:
        if row.variant not in OURS or (row.variant == "temporal" and row.point()["steps"] == 1):
            continue
        best = max([*rows_beside(row, rows), *outside_peers(row)], key=lambda peer: peer.rate, default=None)
        if best is None:
            continue
        cells = (
            f"`{row.family}/{row.variant}/{row.axes}`",
            f"{in_billions(row.rate)} {row.unit}",
            f"{row.ceiling_share:.0%}" if row.ceiling_share else "",
            best.name,
            in_billions(best.rate),
            f"{row.rate / best.rate:.2f}×",
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--exe", type=Path, default=Path(__file__).parents[2] / "build" / "clgauge")
    parser.add_argument("--out", type=Path, help="keep clgauge's rows in this result file")
    families = sorted({sweep.family for sweep in SWEEPS})
    parser.add_argument("--family", action="append", choices=families, help="run only these sweeps")
    options, flags = parser.parse_known_args()

    clgauge = Clgauge(options.exe.resolve(), flags)
    flops = clgauge.run("^flops/tuned/type:f32")  # which also tells what the device is
    device, platform = clgauge.context("cl_device"), clgauge.context("cl_platform")
    outside_peers: PeerFinder
    if "NVIDIA" in platform:
        outside_peers, peer_variants = cuda_peers_of, []
    elif clgauge.context("cl_device_type") == "cpu":
        outside_peers, peer_variants = clpeak_peers(device), ["tbb", "openblas"]
    else:
        outside_peers, peer_variants = clpeak_peers(device), ["clblast"]

    print(f"{device} ({platform})\n")
    print("| Row | clgauge | Of its ceiling | Best peer | Its rate | Ratio |\n|---|--:|--:|---|--:|--:|")
    print_beside_best_peers(flops, outside_peers)
    for sweep in SWEEPS:
        if options.family is None or sweep.family in options.family:
            print_beside_best_peers(run_sweep(clgauge, sweep, peer_variants), outside_peers)
            if options.out:
                options.out.write_text(json.dumps(clgauge.result, indent=1) + "\n")


if __name__ == "__main__":
    main()
