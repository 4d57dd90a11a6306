#!/usr/bin/env python3
"""Tunes the naive kernels of docs/examples/naive, and prints the gain on each as a Markdown table."""

import argparse
import json
import statistics
import subprocess
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "docs" / "examples" / "naive"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these kernels")
    parser.add_argument("--exe", default=ROOT / "build" / "clgauge")
    parser.add_argument("--budget", default="60", help="seconds for each kernel")
    parser.add_argument(
        "--shrink", type=int, default=1, help="divide each kernel's n by this"
    )
    args = parser.parse_args()

    print(
        "| Kernel | n | As written | Tuned | Gain | Changes |\n|---|--:|--:|--:|--:|---|"
    )
    gains = []
    for file in [EXAMPLES / f"{name}.toml" for name in args.names] or sorted(
        EXAMPLES.glob("*.toml")
    ):
        n = tomllib.loads(file.read_text())["params"]["n"] // args.shrink
        with tempfile.TemporaryDirectory() as folder:
            options = [
                "--set",
                f"n={n}",
                "--budget",
                args.budget,
                "--format",
                "json",
                "-o",
                folder,
            ]
            done = subprocess.run(
                [args.exe, "tune", file, *options], stdout=subprocess.PIPE, check=True
            )
        result = json.loads(done.stdout)
        gains.append(result["speedup"])
        times = " | ".join(
            f"{1e3 * result[key]:.3g} ms"
            for key in ("original_seconds", "tuned_seconds")
        )
        changes = "; ".join(change["text"] for change in result["changes"])
        print(
            f"| {file.stem} | {n} | {times} | {gains[-1]:.1f}× | {changes} |",
            flush=True,
        )
    print(
        f"\nGeometric mean on {result['device']}: {statistics.geometric_mean(gains):.1f}×"
    )


if __name__ == "__main__":
    main()
