"""What a prediction costs from Python. Each figure is the quickest of many rounds."""

import timeit
from collections.abc import Callable

import numpy as np

import flitwise

ELEMENTS = 1_000_000
SYSTEM = flitwise.System("dgx-h100")


def time_call(arguments: str) -> None:
    calls = 2000
    timer = timeit.Timer(f"system.predict({arguments}).time_s", globals={"system": SYSTEM})
    print(f"{1e9 * min(timer.repeat(200, calls)) / calls:7.0f} ns a call      predict({arguments})")


def time_array(title: str, predict: Callable[[], flitwise.Predictions]) -> None:
    quickest_s = min(timeit.repeat(predict, number=1, repeat=15))
    print(f"{1e9 * quickest_s / ELEMENTS:7.1f} ns an element  {title}")


def main() -> None:
    time_call("'all_reduce', ranks=64, bytes=1 << 30")
    time_call("'all_reduce', ranks=96, bytes=1 << 30")
    time_call("'all_gather', ranks=12, shard_bytes=1 << 20, stride=8, datatype='fp8'")
    time_call("'all_reduce', mesh={'dp': 12, 'tp': 8}, dimension='dp', bytes=1 << 30")

    random = np.random.default_rng(1)
    sizes = np.exp2(random.uniform(10, 34, ELEMENTS)).astype(np.int64)
    ranks = random.integers(2, 65, ELEMENTS)
    strides = random.choice([1, 2, 4, 8], ELEMENTS)
    ops = random.choice(["all_reduce", "all_gather", "reduce_scatter", "alltoall"], ELEMENTS)
    unique_ranks = random.permutation(ELEMENTS) + 2
    time_array("sizes", lambda: SYSTEM.predict("all_reduce", 96, sizes))
    time_array("sizes, 63 rank counts", lambda: SYSTEM.predict("all_reduce", ranks, sizes))
    time_array(
        "sizes, 63 rank counts, 4 strides",
        lambda: SYSTEM.predict("all_reduce", ranks, sizes, stride=strides),
    )
    time_array("sizes, 63 rank counts, 4 ops as words", lambda: SYSTEM.predict(ops, ranks, sizes))
    time_array("no group twice", lambda: SYSTEM.predict("all_reduce", unique_ranks, sizes))


if __name__ == "__main__":
    main()
