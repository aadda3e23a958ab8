import pytest
import torch
import torch.distributed as dist
from torch._subclasses import FakeTensorMode
from torch.distributed.device_mesh import DeviceMesh, init_device_mesh

import flitwise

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
        "all_reduce", bytes=GIB, rank_list=[3, 8, 17], siblings=2
    )


def test_the_slowest_of_irregular_groups_answers_for_them(h100, mesh):
    one_straddles = {"mesh": DeviceMesh("cpu", [[0, 1, 2], [6, 7, 8]]), "dimension": 1}
    expected = h100.predict("all_reduce", bytes=GIB, rank_list=[6, 7, 8], siblings=2)
    assert h100.predict("all_reduce", bytes=GIB, **one_straddles) == expected
    assert h100.group("all_reduce", **one_straddles).predict(GIB) == expected


def test_groups_of_a_mesh_that_starts_at_a_later_rank_share_their_nics(mesh):
    p4d = flitwise.System("aws-p4d")  # two GPUs to a NIC
    stage = DeviceMesh("cpu", torch.arange(16, 32).reshape(2, 8))
    assert p4d.predict("all_reduce", bytes=GIB, mesh=stage, dimension=0) == p4d.predict(
        "all_reduce", bytes=GIB, mesh=(2, 8), dimension=0
    )


def test_a_mesh_is_read_while_pytorch_traces(h100, mesh):
    fresh = init_device_mesh("cpu", (8, 4))
    with FakeTensorMode():
        traced = h100.predict("all_reduce", bytes=GIB, mesh=fresh, dimension=0)
    assert traced == h100.predict("all_reduce", bytes=GIB, mesh=(8, 4), dimension=0)


def test_pytorchs_functions_and_data_types_are_read(h100):
    theirs = h100.predict(dist.all_reduce, 8, GIB, datatype=torch.float8_e4m3fn)
    assert theirs == h100.predict("all_reduce", 8, GIB, datatype="fp8")
    assert theirs != h100.predict(dist.all_reduce, 8, GIB, datatype=torch.bfloat16)
