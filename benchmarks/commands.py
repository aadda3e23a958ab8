#!/usr/bin/env python3
"""commands.py BIN: the processor time and the memory of `calibrate import`, `check` and `fit`.

BIN holds the two commands. This needs GNU time, and exits with 1 if a target is missed.
"""

import csv
import math
import random
import subprocess
import sys
from itertools import product
from tempfile import NamedTemporaryFile

MB = 1_000_000
MOST_GROWTH = 13  # of the time, for ten times the input


def time_us(size: int) -> float:
    return 25 + size / 200e3


def nccl_row(size: int) -> str:
    gb_per_s = size / time_us(size) / 1e3
    result = f"  {time_us(size):7.1f}  {gb_per_s:6.2f}  {gb_per_s * 2 * 15 / 16:6.2f}      0"
    return f"{size:12}  {size // 4:12}     float     sum      -1{result}{result}\n"


HEADING = "# nThread 1 nGpus 1 minBytes 8 maxBytes 8589934592 step: 2(factor)\n"
HEADING += "".join(
    f"#  Rank {rank:2} Group  0 Pid 4242 on node{node} device {gpu:2} [0x{gpu:02x}] NVIDIA H100\n"
    for rank, (node, gpu) in enumerate(product(range(2), range(8)))
)
HEADING += "#       size         count      type   redop    root"
HEADING += "     time   algbw   busbw #wrong" * 2 + "\n"
ROWS = "".join(nccl_row(1 << power) for power in range(3, 34))
RUN = HEADING + ROWS + "# Out of bounds values : 0 OK\n"
DEBUG_LINE = "[1,3]<stdout>:node0:4242:4290 [3] NCCL INFO Channel 07/0 : 3[3] -> 2[2] via P2P\n"
OTHER_LINE = "2026-03-01 10:00:07 trainer: step 1200 of 90000, loss 2.3125, 4.2 samples/s\n"
OSU_SIZES = [1 << power for power in range(23)]
OSU_LATENCY = "# OSU MPI Latency Test v7.4\n# Size       Avg Latency(us)\n"
OSU_LATENCY += "".join(f"{size:<10}{time_us(size):18.2f}\n" for size in OSU_SIZES)
OSU_BANDWIDTH = "# OSU MPI Bandwidth Test v7.4\n# Size      Bandwidth (MB/s)\n"
OSU_BANDWIDTH += "".join(f"{size:<10}{size / time_us(size):18.2f}\n" for size in OSU_SIZES)

# How each log starts, and what it repeats.
LOGS = {
    "nccl-tests, many runs": (RUN, RUN),
    "nccl-tests, one table": (HEADING, ROWS),
    "nccl-tests, debug output": (RUN, DEBUG_LINE),
    "nccl-tests in other text": (RUN, OTHER_LINE),
    "osu_latency, many runs": ("", OSU_LATENCY),
    "osu_bw, many runs": ("", OSU_BANDWIDTH),
}


def log_of(start: str, repeated: str, size: int) -> str:
    return start + repeated * (size // len(repeated))


def timings_of(flitwise: str, sweeps: int) -> str:
    """Like a real cluster, it is slower than its base, noisy, and bent as no parameter bends it."""
    ops = ("all_reduce", "all_gather", "reduce_scatter", "alltoall", "sendrecv")
    queries = [f"{op},{2 << i},{16 << j}\n" for op, i, j in product(ops, range(10), range(30))]
    command = [flitwise, "predict", "--system=dgx-h100", "--batch=-", "--format=csv"]
    stock = subprocess.check_output(
        command, input="".join(["op,ranks,bytes\n", *queries]), text=True
    )
    noise = random.Random(1)
    text = "op,ranks,bytes,time_us\n"
    for op, ranks, size, stock_us, *_ in list(csv.reader(stock.splitlines()))[1:] * sweeps:
        if size == "16":
            latency_us = float(stock_us)
        slower_us = 1.3 * latency_us + 1.15 * (float(stock_us) - latency_us)
        bend = 0.1 * math.sin(0.6 * math.log2(int(size) / int(ranks)))
        text += f"{op},{ranks},{size},{slower_us * math.exp(bend + noise.uniform(-0.05, 0.05))}\n"
    return text


def cost(command: list[str], text: str, repeats: int = 3) -> tuple[float, float]:
    """The seconds of processor time and the peak MiB of the quickest run on that input."""
    costs = []
    with NamedTemporaryFile("w") as file:
        print(text, end="", file=file, flush=True)
        for _ in range(repeats):
            timed = ["time", "--format=%U %S %M", *command, file.name]
            done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            if done.returncode > 1:  # 1 is a verdict of `check`
                sys.exit(done.stderr.decode())
            user_s, system_s, peak_kib = map(float, done.stderr.split()[-3:])
            costs.append((user_s + system_s, peak_kib / 1024))
    return min(costs)


def report(line: str, is_met: bool) -> bool:
    print(line if is_met else f"{line}: MISSED", flush=True)
    return is_met


def main(folder: str) -> int:
    met = True
    for name, log in LOGS.items():
        command = [f"{folder}/calibrate", "import", "--nodes=2"]
        (small_s, _), (large_s, mib) = (cost(command, log_of(*log, n * MB)) for n in (10, 100))
        line = f"import {name}: 10 MB {small_s:.2f} s, 100 MB {large_s:.2f} s in {mib:.1f} MiB"
        met &= report(line, large_s <= min(2, MOST_GROWTH * small_s) and mib <= 32)

    command = [f"{folder}/calibrate", "check", "--nodes=2"]
    (usual_s, _), (debug_s, mib) = (
        cost(command, log_of(RUN, DEBUG_LINE, n * MB)) for n in (0, 100)
    )
    line = f"check: a usual log {usual_s:.2f} s, 100 MB of debug lines {debug_s:.2f} s"
    met &= report(f"{line} in {mib:.1f} MiB", usual_s <= 0.5 and debug_s <= 3 and mib <= 32)

    with NamedTemporaryFile(suffix=".yaml") as fitted:
        command = [f"{folder}/calibrate", "fit", "--base=dgx-h100", "--force"]
        command.append(f"--output={fitted.name}")
        few_s, many_s = (cost(command, timings_of(f"{folder}/flitwise", n), 1)[0] for n in (1, 10))
    line = f"fit: 1,500 timings {few_s:.2f} s, 15,000 timings {many_s:.2f} s"
    met &= report(line, few_s <= 2 and many_s <= MOST_GROWTH * few_s)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
