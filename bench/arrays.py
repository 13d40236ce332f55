"""Times Sheaf's arrays against NumPy's on the CPU, and against CuPy's on a GPU.

    PYTHONPATH=build/python build/venv/bin/python bench/arrays.py [cpu|cuda] [ELEMENTS]

Each figure is the best of several batches. A batch ends when its work has, so nothing is left pending.
"""

import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import sheaf

LARGE = {
    "float32": ["a + b", "a * 2.5", "a < b", "xp.sqrt(a)", "xp.exp(a)", "xp.sin(a)", "xp.sum(a)", "xp.max(a)",
                "m + m[0]", "a[::2] + b[::2]", "xp.sum(m, axis=0)", "xp.sum(m, axis=1)", "a.astype('float64')"],
    "float64": ["a + b", "a / b", "xp.exp(a)", "xp.log(a)", "xp.tanh(a)", "xp.sum(a)"],
    "int32": ["a + b", "xp.sum(a)"],
    "uint8": ["a + b"],
    "complex64": ["a * b"],
}  # fmt: skip
TINY = {"float32": ["a + b", "a * 2.5", "xp.sin(a)", "xp.sum(a)", "a[1:]"]}


def batch_seconds(run: Callable[[], object], finish: Callable[[], object], calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        run()
    finish()
    return (time.perf_counter() - start) / calls


def compare(device: sheaf.Device, cases: dict[str, list[str]], elements: int, calls: int) -> None:
    rival: Any = __import__("cupy") if device.is_gpu else np
    finishes = device.default_queue.wait, rival.cuda.Device().synchronize if device.is_gpu else lambda: None
    side = math.isqrt(elements)
    values = np.random.default_rng(0).random(elements, np.float32) * 9 + 1
    print(f"\n{elements} elements{'':22}{'sheaf':>10}{rival.__name__:>13}   sheaf's speed")
    for dtype, expressions in cases.items():
        scopes = []
        for xp, a in (sheaf, sheaf.asarray(values, device=device)), (rival, rival.asarray(values)):
            a = a.astype(dtype)
            scopes.append({"xp": xp, "a": a, "b": a + a, "m": a[: side * side].reshape(side, side)})
        for expression in expressions:
            runs = [eval(f"lambda: {expression}", scope) for scope in scopes]
            batches = [[batch_seconds(*each, calls) for each in zip(runs, finishes, strict=True)] for _ in range(5)]
            ours, theirs = np.min(batches, axis=0) * 1e6
            print(f"  {dtype:10}{expression:22}{ours:10.2f} us{theirs:10.2f} us{theirs / ours:10.2f}x", flush=True)


def main() -> None:
    device = sheaf.Device(sys.argv[1] if len(sys.argv) > 1 else None)
    elements = int(sys.argv[2]) if len(sys.argv) > 2 else 2**26 if device.is_gpu else 10**7
    print(device.name)
    compare(device, LARGE, elements, 20 if device.is_gpu else max(3, 10**7 // elements))
    compare(device, TINY, 8, 5000 if device.is_gpu else 20000)


if __name__ == "__main__":
    main()
