import pytest
import torch
import torch.distributed as dist
from torch.distributed.device_mesh import DeviceMesh

GIB = 1 << 30


@pytest.mark.parametrize(("dimension", "index"), [("dp", 0), (1, 1), (("dp", "tp"), (0, 1))])
def test_a_device_mesh_is_its_shape(h100, mesh, dimension, index):
    assert h100.predict("all_gather", bytes=GIB, mesh=mesh, dimension=dimension) == h100.predict(
        "all_gather", bytes=GIB, mesh=(4, 8), dimension=index
    )


def test_a_slice_of_a_mesh_keeps_its_place(h100, mesh):
    sliced = h100.predict("all_reduce", bytes=GIB, mesh=mesh["dp"], dimension=0)
    assert sliced == h100.predict("all_reduce", bytes=GIB, mesh=(4, 8), dimension=0)
    assert sliced.limiting_tier == "network"
    assert sliced == h100.predict("all_reduce", bytes=GIB, mesh=mesh["dp"])


def test_a_mesh_is_read_by_its_ranks_and_not_its_shape(h100, mesh):
    transposed = DeviceMesh("cpu", torch.arange(32).reshape(4, 8).T)
    assert h100.predict("all_reduce", bytes=GIB, mesh=transposed, dimension=1) == h100.predict(
        "all_reduce", bytes=GIB, mesh=mesh, dimension="dp"
    )
    scattered = DeviceMesh("cpu", [[0, 1, 2], [3, 8, 17]])
    assert h100.predict("all_reduce", bytes=GIB, mesh=scattered, dimension=1) == h100.predict(
        "all_reduce", bytes=GIB, rank_list=[3, 8, 17]
    )


def test_pytorchs_functions_and_data_types_are_read(h100):
    theirs = h100.predict(dist.all_reduce, 8, GIB, datatype=torch.float8_e4m3fn)
    assert theirs == h100.predict("all_reduce", 8, GIB, datatype="fp8")
    assert theirs != h100.predict(dist.all_reduce, 8, GIB, datatype=torch.bfloat16)
