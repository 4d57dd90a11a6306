"""What peers.py runs: clgauge's fastest rows, at small, odd and large values of each axis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Values = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Sweep:
    family: str
    on_gpu: Values
    on_cpu: Values
    only: str = ""  # what a row's axes must begin with


SWEEPS = (
    Sweep("stream", {"n": (10**7 + 1, 2**28)}, {"n": (10**6 + 1, 2**25)}, only="op:(copy|read)"),
    Sweep("black_scholes", {"n": (10**6 + 1, 2**26)}, {"n": (10**5 + 1, 2**22)}),
    Sweep("reduction", {"n": (10**6 + 1, 5 * 10**7 + 1, 2**28)}, {"n": (10**7 + 1, 2**25)}),
    Sweep("fusion", {"n": (10**6 + 1, 5 * 10**7 + 1, 2**28)}, {"n": (10**7 + 1, 2**25)}),
    Sweep("transpose", {"n": (1000, 5001, 16384)}, {"n": (1000, 3001, 4096)}),
    Sweep(
        "matmul",
        {"n": (256, 419, 512, 650, 777, 880, 1003, 1024, 1130, 1357, 1700, 2345, 3333, 4096, 5555, 8192)},
        {"n": (256, 777, 1024, 2048)},
    ),
    Sweep(
        "atomics",
        {"n": (2**26,), "bins": (1, 10, 1024, 8192, 13_001, 20_000, 100_000, 1_000_000)},
        {"n": (2**22,), "bins": (10, 1024, 20_000, 1_000_000)},
    ),
    Sweep(
        "convolution",
        {"n": (1000, 5001, 8192, 16384), "mask": (3, 7)},
        {"n": (1000, 3001, 4096), "mask": (3, 7)},
    ),
    Sweep(
        "stencil", {"n": (1000, 5001, 16384), "steps": (1, 12)}, {"n": (1000, 3001, 6144), "steps": (1, 12)}
    ),
    Sweep("stencil", {"n": (16384,), "steps": (13, 17, 25, 50)}, {"n": (6144,), "steps": (13, 25)}),
)
