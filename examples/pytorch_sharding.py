"""DTensor shards one matrix product differently on two clusters. It runs without a GPU."""

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate, Shard, empty
from torch.testing._internal.distributed.fake_pg import FakeStore

import flitwise

dist.init_process_group("fake", rank=0, world_size=32, store=FakeStore())
mesh = init_device_mesh("cpu", (4, 8), mesh_dim_names=("dp", "tp"))
x = empty(16384, 8192, dtype=torch.bfloat16, device_mesh=mesh, placements=[Shard(0), Shard(1)])
w = empty(8192, 8192, dtype=torch.bfloat16, device_mesh=mesh, placements=[Shard(0), Replicate()])
x, w = x.to("meta"), w.to("meta")  # only the shapes matter
shard_bytes = x.to_local().nbytes

for name in ("dgx-h100", "gb200-nvl72"):
    system = flitwise.System(name)
    with flitwise.pytorch.cost_model(system):
        print(f"x @ w on {name}: {(x @ w).placements}")
    for dimension in ("dp", "tp"):
        cost = system.predict("all_gather", shard_bytes=shard_bytes, mesh=mesh, dimension=dimension)
        print(
            f"  gathering x along {dimension}: {cost.time_s * 1e6:.0f} us on {cost.limiting_tier}"
        )

dist.destroy_process_group()
