"""What the PyTorch adapter adds to a prediction. Each figure is the quickest of many rounds."""

import timeit
from typing import Any

import torch.distributed as dist
from torch.distributed.tensor import _collective_utils as costs
from torch.testing._internal.distributed.fake_pg import FakeStore

import flitwise


def time_call(title: str, statement: str, **names: Any) -> None:
    calls = 1000
    quickest_s = min(timeit.Timer(statement, globals=names).repeat(300, calls))
    print(f"{1e9 * quickest_s / calls:7.0f} ns a call  {title}")


def main() -> None:
    dist.init_process_group("fake", rank=0, world_size=96, store=FakeStore())
    topology = costs.MeshTopoInfo.build_from_mesh(dist.init_device_mesh("cpu", (12, 8)))
    system = flitwise.System("dgx-h100")

    direct = "system.predict('all_gather', bytes=1 << 30, mesh=(12, 8), dimension=0).time_s"
    through_dtensor = "costs.allgather_cost(1.0, topology, 0)"
    time_call("predict()", direct, system=system)
    time_call("DTensor's own formula", through_dtensor, costs=costs, topology=topology)
    with flitwise.pytorch.cost_model(system):
        time_call("through the adapter", through_dtensor, costs=costs, topology=topology)


if __name__ == "__main__":
    main()
