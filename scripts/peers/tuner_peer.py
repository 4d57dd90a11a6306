#!/usr/bin/env python3
"""Times `clgauge tune` against Kernel Tuner on the knobs of one description, both with cold compile caches.

Kernel Tuner measures every combination once. Its strategies are then replayed on those measurements, with its
own simulation mode. Needs `pip install kernel_tuner pyopencl`, and a description with one launch whose
arguments are its buffers of floats and then its whole-number params, and whose local sizes are knobs.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np

STRATEGIES = ["random_sample", "genetic_algorithm", "greedy_ils", "mls", "simulated_annealing", "pso"]
SEEDS = 15
NEAR = 1.05

Result = dict[str, Any]


def problem_of(file: Path) -> dict[str, Any]:
    """The arguments of tune_kernel for a description."""
    keys = tomllib.loads(file.read_text())
    params, run = keys["params"], keys["run"][0]
    knobs = {name: values for name, values in keys["tune"].items() if name != "require"}

    def value(expression: str, point: Result) -> int:
        return int(eval(expression.replace("^", "**"), {**params, **point}))

    def is_allowed(point: Result) -> bool:
        divides = all(
            value(size, point) % point[local] == 0
            for size, local in zip(run["global"], run["local"], strict=True)
        )
        return divides and all(value(rule, point) for rule in keys["tune"].get("require", []))

    buffers = [
        np.random.rand(value(buffer["count"], {})).astype(np.float32) for buffer in keys["buffers"].values()
    ]
    return {
        "kernel_name": run["kernel"],
        "kernel_source": (file.parent / keys["source"]).read_text(),
        "problem_size": lambda point: tuple(value(size, point) for size in run["global"]),
        "arguments": buffers + [np.int32(number) for number in params.values()],
        "tune_params": knobs,
        "restrictions": is_allowed,
        "block_size_names": list(run["local"]),  # it adds to the list
        "defines": {
            macro: lambda point, knob=knob: point[knob]
            for macro, knob in re.findall(r"-D(\w+)=\{(\w+)\}", keys["options"])
        },
        "lang": "OpenCL",
        "quiet": True,
    }


def seconds_of(result: Result) -> float:
    return (
        sum(float(result.get(part, 0)) for part in ("compile_time", "benchmark_time", "verification_time"))
        / 1e3
    )


def time_of(result: Result) -> float:
    return result["time"] if isinstance(result["time"], float) else float("inf")


def replay(problem: dict[str, Any], strategy: str, table: dict[tuple[int, ...], Result]) -> str:
    """A line on one strategy, with the medians over several seeds."""
    best = min(map(time_of, table.values()))
    totals, firsts, ends = [], [], []
    for seed in range(SEEDS):
        random.seed(seed)
        np.random.seed(seed)
        results, _ = kernel_tuner.tune_kernel(**problem, strategy=strategy, simulation_mode=True)
        points = dict.fromkeys(tuple(result[knob] for knob in problem["tune_params"]) for result in results)
        visited = [table[point] for point in points if point in table]
        elapsed = np.cumsum([seconds_of(result) for result in visited])
        near = [at for at, result in zip(elapsed, visited, strict=True) if time_of(result) <= NEAR * best]
        totals.append(elapsed[-1])
        firsts.append(near[0] if near else float("inf"))
        ends.append(min(map(time_of, visited)) / best)
    median = statistics.median
    return (
        f"{strategy}: ends after {median(totals):.1f} s at {median(ends):.2f} of the best time; "
        f"first within 5% after {median(firsts):.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("description", type=Path)
    parser.add_argument("--exe", default="build/clgauge")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:

        def cold_caches(name: str) -> dict[str, str]:
            return dict.fromkeys(["POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME"], f"{scratch}/{name}")

        command = [
            args.exe,
            "tune",
            args.description,
            "--knobs-only",
            "--format",
            "json",
            "-o",
            f"{scratch}/tuned",
        ]
        started = time.monotonic()
        answer = json.loads(subprocess.check_output(command, env=os.environ | cold_caches("clgauge")))
        own_seconds = time.monotonic() - started

        os.environ.update(cold_caches("peer"), POCL_AFFINITY="1")
        problem = problem_of(args.description) | {"cache": f"{scratch}/measured.json"}
        started = time.monotonic()
        results, _ = kernel_tuner.tune_kernel(**problem)
        print(f"Kernel Tuner, all {len(results)} combinations: {time.monotonic() - started:.1f} s")
        table = {tuple(result[knob] for knob in problem["tune_params"]): result for result in results}
        chosen = table[tuple(answer["knobs"][knob] for knob in problem["tune_params"])]
        share = time_of(chosen) / min(map(time_of, results))
        print(f"clgauge: ends after {own_seconds:.1f} s at {share:.2f} of the best time", flush=True)
        for strategy in STRATEGIES:
            print(replay(problem, strategy, table))


if __name__ == "__main__":
    main()
