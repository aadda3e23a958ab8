"""What a prediction costs from Python and, if PyTorch is installed, through its adapter.

Each figure is the quickest of many rounds.
"""

import timeit
from importlib.util import find_spec
from typing import Any

import numpy as np

import flitwise

ELEMENTS = 1_000_000
SYSTEM = flitwise.System("dgx-h100")


def time_call(call: str, title: str = "", **names: object) -> None:
    calls = 2000
    quickest_s = min(timeit.Timer(call, globals=names).repeat(200, calls))
    print(f"{1e9 * quickest_s / calls:7.0f} ns a call      {title or call}")


def time_single_queries() -> None:
    for arguments in (
        "'all_reduce', ranks=64, bytes=1 << 30",
        "'all_reduce', ranks=96, bytes=1 << 30",
        "'all_gather', ranks=12, shard_bytes=1 << 20, stride=8, datatype='fp8'",
        "'all_reduce', mesh={'dp': 12, 'tp': 8}, dimension='dp', bytes=1 << 30",
        "'all_gather', mesh=(12, 8), dimension=-1, bytes=1 << 30, datatype=np.float16",
        "'all_gather', mesh=(12, 8), dimension=0, bytes=1 << 30",
    ):
        time_call(f"system.predict({arguments}).time_s", system=SYSTEM, np=np)
    time_call("system.group('all_reduce', ranks=96)", system=SYSTEM)


def time_array(title: str, **query: Any) -> None:
    quickest_s = min(timeit.repeat(lambda: SYSTEM.predict(**query), number=1, repeat=15))
    print(f"{1e9 * quickest_s / ELEMENTS:7.1f} ns an element  {title}")


def time_arrays() -> None:
    random = np.random.default_rng(1)
    sizes = np.exp2(random.uniform(10, 34, ELEMENTS)).astype(np.int64)
    ranks = random.integers(2, 65, ELEMENTS)
    strides = random.choice([1, 2, 4, 8], ELEMENTS)
    ops = random.choice(["all_reduce", "all_gather", "reduce_scatter", "alltoall"], ELEMENTS)
    query = {"op": "all_reduce", "bytes": sizes}
    time_array("sizes", ranks=96, **query)
    time_array("sizes, 63 rank counts", ranks=ranks, **query)
    time_array("sizes, 63 rank counts, 4 strides", ranks=ranks, stride=strides, **query)
    time_array("sizes, 63 rank counts, 4 ops as words", op=ops, ranks=ranks, bytes=sizes)
    time_array("no group twice", ranks=random.permutation(ELEMENTS) + 2, **query)


def time_dtensor() -> None:
    """The same all-gather as the last of the single queries."""
    import torch.distributed as dist
    from torch.distributed.tensor import _collective_utils as costs
    from torch.testing._internal.distributed.fake_pg import FakeStore

    dist.init_process_group("fake", rank=0, world_size=96, store=FakeStore())
    topology = costs.MeshTopoInfo.build_from_mesh(dist.init_device_mesh("cpu", (12, 8)))
    call = "costs.allgather_cost(1.0, topology, 0)"
    time_call(call, "DTensor's own formula", costs=costs, topology=topology)
    with flitwise.pytorch.cost_model(SYSTEM):
        time_call(call, "DTensor through the adapter", costs=costs, topology=topology)


if __name__ == "__main__":
    time_single_queries()
    time_arrays()
    if find_spec("torch"):
        time_dtensor()
