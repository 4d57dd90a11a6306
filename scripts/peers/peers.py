#!/usr/bin/env python3
"""Runs clgauge's fastest rows and their peers, one after the other, and prints them side by side.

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

ROWS = "^(stream|flops|atomics|stencil|matmul|black_scholes|convolution|transpose)/"
VARIANTS = "(tuned|temporal|matrix_unit|tbb|clblast|openblas)/"
UNITS = {"bytes_per_second": "GB/s", "flops_per_second": "GFLOP/s", "items_per_second": "G items/s"}


@dataclass(frozen=True)
class Row:
    name: str
    seconds: float
    rate: float
    unit: str

    def point(self) -> dict[str, int]:
        return {axis: int(value) for axis, value in re.findall(r"/(\w+):(\d+)", self.name)}


@dataclass(frozen=True)
class Match:
    ours: Row
    peer: str
    peer_rate: float

    def line(self) -> str:
        rates = f"{self.ours.rate / 1e9:.1f} {self.ours.unit} | {self.peer} | {self.peer_rate / 1e9:.1f}"
        return f"| `{self.ours.name}` | {rates} | {self.ours.rate / self.peer_rate:.2f}× |"


@dataclass(frozen=True)
class Run:
    device: str
    platform: str
    rows: list[Row]

    def largest(self, pattern: str) -> Iterator[Row]:
        """The matching row of the largest round size, if there is one."""
        rows = [row for row in self.rows if re.match(pattern, row.name)]
        yield from sorted(rows, key=lambda row: (row.point()["n"] % 2 == 0, row.point()["n"]))[-1:]


def run_clgauge(exe: Path, out: Path, flags: list[str]) -> Run:
    output = [f"--benchmark_out={out}", "--benchmark_time_unit=s"]
    repeats = ["--benchmark_repetitions=3", "--benchmark_report_aggregates_only"]
    command = [str(exe), f"--benchmark_filter={ROWS}{VARIANTS}", *output, *repeats, *flags]
    subprocess.run(command, check=True, stdout=sys.stderr)
    result = json.loads(out.read_text())
    rows = [
        Row(
            row["run_name"].removesuffix("/manual_time"),
            row["real_time"],
            row[row["rate"]],
            UNITS[row["rate"]],
        )
        for row in result["benchmarks"]
        if row.get("aggregate_name") == "median"
    ]
    return Run(result["context"]["cl_device"], result["context"]["cl_platform"], rows)


def cuda_matches(run: Run) -> Iterator[Match]:
    import cuda_peers  # only here, since it needs PyTorch

    peers: list[tuple[str, str, Callable[[cuda_peers.Point], float]]] = [
        ("stream/tuned/op:copy", "PyTorch", cuda_peers.copy),
        ("atomics/tuned/.*bins:1024$", "CUB HistogramRange", cuda_peers.histogram),
        ("stencil/tuned/.*steps:1$", "torch.compile", cuda_peers.stencil),
        ("stencil/temporal/.*steps:12$", "torch.compile", cuda_peers.stencil),
        ("convolution/tuned/.*mask:3$", "cuDNN", cuda_peers.cudnn_convolution),
        ("convolution/tuned/.*mask:3$", "torch.compile", cuda_peers.compiled_convolution),
        ("transpose/tuned", "torch.compile", cuda_peers.transpose),
        ("black_scholes/tuned", "torch.compile", cuda_peers.black_scholes),
        ("matmul/tuned", "cuBLAS SGEMM", cuda_peers.sgemm),
        ("matmul/matrix_unit", "cuBLAS SGEMM", cuda_peers.sgemm),
    ]
    for pattern, peer, seconds_at in peers:
        for row in run.largest(pattern):
            yield Match(row, peer, row.rate * row.seconds / seconds_at(row.point()))


def clpeak_matches(run: Run) -> Iterator[Match]:
    for pattern, test in (
        ("flops/tuned/type:f32", "--compute-sp"),
        ("stream/tuned/op:read", "--global-bandwidth"),
    ):
        pinned = {"POCL_AFFINITY": "1", **os.environ}  # as clgauge's own runs are
        report = subprocess.check_output(["clpeak", "--use-event-timer", test], env=pinned, text=True)
        own = next(part for part in report.split("Device: ") if part.startswith(run.device))
        best = max(float(rate) for rate in re.findall(r"float\d*\s*: ([\d.]+)", own))
        for row in run.largest(pattern):
            yield Match(row, "clpeak", best * 1e9)


def library_matches(run: Run) -> Iterator[Match]:
    for ours, theirs, peer in (
        ("tuned", "clblast", "CLBlast"),
        ("tuned", "openblas", "OpenBLAS"),
        ("tbb", "openblas", "OpenBLAS"),
    ):
        for other in run.largest(f"matmul/{theirs}/"):
            for row in run.largest(f"matmul/{ours}/n:{other.point()['n']}$"):
                yield Match(row, peer, other.rate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--exe", type=Path, default=Path(__file__).parents[2] / "build" / "clgauge")
    parser.add_argument("--out", type=Path, help="keep clgauge's result in this file")
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        run = run_clgauge(options.exe, options.out or Path(folder) / "result.json", flags)
    print(
        f"{run.device} ({run.platform})\n\n| Row | clgauge | Peer | Its rate | Ratio |\n|---|--:|---|--:|--:|"
    )
    for matches in cuda_matches if "NVIDIA" in run.platform else clpeak_matches, library_matches:
        for match in matches(run):
            print(match.line(), flush=True)


if __name__ == "__main__":
    main()
