"""NVIDIA's libraries and PyTorch on the families' problems. Each function gives one iteration's seconds.

Inputs have the families' sizes and distributions, and times come from device events, as clgauge's do.
"""

import ctypes
import functools
import itertools
import math
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

Point = Mapping[str, int]

RATE = 0.02
VOLATILITY = 0.3
SLEEP_CYCLES = 20_000_000

# clgauge's kernels keep fp32's accuracy, so the peers must too.
torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


def times_of(work: Callable[[], object], runs: int) -> list[float]:
    """The runs queue up while the device sleeps, so that Python's own time stays out of them."""
    events = [torch.cuda.Event(enable_timing=True) for _ in range(runs + 1)]
    torch.cuda._sleep(SLEEP_CYCLES)
    events[0].record()
    for event in events[1:]:
        work()
        event.record()
    torch.cuda.synchronize()
    return [1e-3 * float(a.elapsed_time(b)) for a, b in itertools.pairwise(events)]


def seconds_of(work: Callable[[], object]) -> float:
    """The median of 40 runs, or of as many as fit a tenth of a second."""
    warm = min(times_of(work, 3))
    return statistics.median(times_of(work, max(3, min(40, int(0.1 / warm)))))


def compiled_seconds(function: Callable[..., object], *inputs: Tensor) -> float:
    torch.compiler.reset()  # it stops compiling a function after eight shapes
    compiled = torch.compile(function, dynamic=False)
    return seconds_of(lambda: compiled(*inputs))


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape, device="cuda").uniform_(low, high)


def copy(at: Point) -> float:
    source, target = uniform(0, 1, at["n"]), uniform(0, 1, at["n"])
    return seconds_of(lambda: target.copy_(source))


@functools.cache
def build_cub() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "cub_peers.so"
        source = Path(__file__).with_name("cub_peers.cu")
        options = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(["nvcc", *options, source, "-o", library], check=True)
        return ctypes.CDLL(str(library))


def cub_seconds(function: str, *arguments: Tensor | int) -> float:
    call = getattr(build_cub(), function)
    rest = [each if isinstance(each, int) else ctypes.c_void_p(each.data_ptr()) for each in arguments]
    scratch_bytes = ctypes.c_size_t()
    call(None, ctypes.byref(scratch_bytes), *rest)
    scratch = torch.empty(scratch_bytes.value, dtype=torch.uint8, device="cuda")
    return seconds_of(lambda: call(ctypes.c_void_p(scratch.data_ptr()), ctypes.byref(scratch_bytes), *rest))


def reduction(at: Point) -> float:
    values = (2 * torch.randint(64, (at["n"],), device="cuda") - 63).float()
    total = torch.empty(1, device="cuda")
    seconds = cub_seconds("sum", values, at["n"], total)
    if float(total) != float(values.sum(dtype=torch.float64)):
        raise RuntimeError("CUB's sum is wrong")
    return seconds


def fusion(at: Point) -> float:
    return compiled_seconds(lambda x: (1.75 * x + 0.375).relu().square(), uniform(-1, 1, at["n"]))


def histogram(at: Point) -> float:
    values = uniform(0, 1, at["n"])
    edges = uniform(0, 1, at["bins"] + 1).sort().values
    edges[0], edges[-1] = 0, 1
    counts = torch.empty(at["bins"], dtype=torch.int32, device="cuda")
    seconds = cub_seconds("histogram", values, at["n"], edges, at["bins"], counts)
    if int(counts.sum()) != at["n"]:
        raise RuntimeError("CUB did not count every value")
    return seconds


@functools.cache
def sweep_seconds(n: int) -> float:
    def sweep(grid: Tensor) -> Tensor:
        edged = functional.pad(grid, (1, 1, 1, 1))
        return 0.25 * (edged[:-2, 1:-1] + edged[2:, 1:-1] + edged[1:-1, :-2] + edged[1:-1, 2:])

    return compiled_seconds(sweep, uniform(0, 1, n, n))


def stencil(at: Point) -> float:
    return at["steps"] * sweep_seconds(at["n"])


def cudnn_convolution(at: Point) -> float:
    image, mask = uniform(0, 1, 1, 1, at["n"], at["n"]), uniform(-1, 1, 1, 1, at["mask"], at["mask"])
    return seconds_of(lambda: functional.conv2d(image, mask, padding=at["mask"] // 2))


def compiled_convolution(at: Point) -> float:
    n, side = at["n"], at["mask"]

    def convolve(image: Tensor, mask: Tensor) -> object:
        edged = functional.pad(image, (side // 2,) * 4)
        return sum(mask[y, x] * edged[y : y + n, x : x + n] for y in range(side) for x in range(side))

    return compiled_seconds(convolve, uniform(0, 1, n, n), uniform(-1, 1, side, side))


def transpose(at: Point) -> float:
    return compiled_seconds(lambda matrix: matrix.t().contiguous(), uniform(0, 1, at["n"], at["n"]))


def black_scholes(at: Point) -> float:
    def price(spot: Tensor, strike: Tensor, years: Tensor) -> tuple[Tensor, Tensor]:
        spread = VOLATILITY * years.sqrt()
        d1 = ((spot / strike).log() + (RATE + VOLATILITY**2 / 2) * years) / spread
        above, below = (0.5 * (1 + (d / math.sqrt(2)).erf()) for d in (d1, d1 - spread))
        present = strike * (-RATE * years).exp()
        call = spot * above - present * below
        return call, call - spot + present

    n = at["n"]
    return compiled_seconds(price, uniform(5, 30, n), uniform(1, 100, n), uniform(0.25, 10, n))


def sgemm(at: Point) -> float:
    a, b, product = (uniform(-1, 1, at["n"], at["n"]) for _ in range(3))
    return seconds_of(lambda: torch.mm(a, b, out=product))


PEERS: dict[str, list[tuple[str, Callable[[Point], float]]]] = {
    "stream": [("PyTorch", copy)],
    "atomics": [("CUB", histogram)],
    "reduction": [("CUB", reduction)],
    "fusion": [("torch.compile", fusion)],
    "stencil": [("torch.compile", stencil)],
    "convolution": [("cuDNN", cudnn_convolution), ("torch.compile", compiled_convolution)],
    "transpose": [("torch.compile", transpose)],
    "black_scholes": [("torch.compile", black_scholes)],
    "matmul": [("cuBLAS SGEMM", sgemm)],
}


def peers_of(family: str, axes: str) -> list[tuple[str, Callable[[Point], float]]]:
    return [] if axes.startswith("op:read") else PEERS.get(family, [])
