"""Times the suite's matrix products beside cuBLAS, on the first GPU.

Each product takes turns with its peer on the same random data, and the ratio is the median over the rounds. The FP32
product and its peer use no tensor cores. kernels/speed/timing.cuh times each run.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from timing import run

KERNELS = Path(__file__).resolve().parents[2] / "kernels"

# A check, the architecture to build it for, and the least share of cuBLAS's rate that it must reach on an H100.
# PTX for sm_80 makes Hopper run the mma.sync kernel.
PRODUCTS = [("gemm-fp32", "90", 0.95), ("gemm-bf16", "90", 0.96), ("gemm-bf16", "80-virtual", 0.50)]


def build(directory, architecture):
    options = ["-DSUITE_FULL=ON", "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_CUDA_ARCHITECTURES={architecture}"]
    run("cmake", "-S", KERNELS, "-B", directory, "-G", "Ninja", *options)
    run("cmake", "--build", directory, "--target", "speed-checks", "speed-peer-checks")


def rate_of(program, check):
    events = [json.loads(line) for line in run(program, "run", 0, check).splitlines() if line]
    if events[-1]["event"] != "passed":
        sys.exit(f"{check} was skipped: {events[-1]['message']}")
    return next(event["rate"] for event in events if event["event"] == "measured")


def compare(programs, check, rounds, least):
    """The check and its peer take turns, so that a change in the GPU's temperature falls on both."""
    ours, peers = [], []
    for _ in range(rounds):
        ours.append(rate_of(programs / "speed-checks", check))
        peers.append(rate_of(programs / "speed-peer-checks", f"{check}-cublas"))
    ratios = [our / peer for our, peer in zip(ours, peers, strict=True)]
    ratio = statistics.median(ratios)
    return (
        f"{statistics.median(ours):6.1f} TFLOP/s   cuBLAS {statistics.median(peers):6.1f} TFLOP/s   "
        f"{ratio:.1%} ({min(ratios):.1%} to {max(ratios):.1%}), at least {least:.0%}: "
        f"{'met' if ratio >= least else 'MISSED'}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        for check, architecture, least in PRODUCTS:
            directory = Path(scratch) / architecture
            if not directory.exists():
                build(directory, architecture)
            print(f"{check} for {architecture:<12}{compare(directory / 'out', check, rounds, least)}", flush=True)


if __name__ == "__main__":
    main()
