"""These tests need PyTorch, and run as rank 0 of a job of 32 on its fake process group."""

import pytest
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.testing._internal.distributed.fake_pg import FakeStore

import flitwise


@pytest.fixture(scope="session")
def mesh():
    dist.init_process_group("fake", rank=0, world_size=32, store=FakeStore())
    yield init_device_mesh("cpu", (4, 8), mesh_dim_names=("dp", "tp"))
    dist.destroy_process_group()


@pytest.fixture(scope="session")
def h100():
    return flitwise.System("dgx-h100")
