"""Single predictions and prepared groups."""

import gc
import pickle
import sys
from collections import OrderedDict, UserDict
from types import MappingProxyType, SimpleNamespace

import numpy as np
import pytest

import flitwise

GIB = 1 << 30


@pytest.mark.parametrize(
    ("system", "op", "options"),
    [
        ("dgx-h100", "all_reduce", {"ranks": 64}),
        ("dgx-h100", "all_reduce", {"ranks": 16, "nodes": 4, "algorithm": "tree"}),
        ("dgx-h100", "all_gather", {"ranks": 12, "stride": 8, "siblings": 2, "protocol": "ll128"}),
        ("dgx-b200", "all_reduce", {"ranks": 8, "datatype": "fp8", "launch": "graph"}),
        ("dgx-h100", "reduce_scatter", {"ranks": 8, "max_channels": 2}),
        ("dgx-h100", "p2p", {"ranks": 16, "source": 3, "destination": 5}),
        ("gb200-nvl72", "alltoall", {"ranks": 64, "ranks_per_domain": 32, "skew": 1.5}),
        ("dgx-h100", "alltoall", {"ranks": 64, "copies_per_token": 8, "domains_per_token": 4}),
    ],
)
def test_each_option_means_what_its_flag_does(json_of, system, op, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    printed = json_of("flitwise", "predict", "--system", system, "--op", op, "--bytes", GIB, *flags)
    expected = printed["predictions"][0]
    answer = flitwise.System(system).predict(op, bytes=GIB, **options)
    assert [answer.time_s, answer.low_s, answer.high_s] == pytest.approx(
        [expected[key] / 1e6 for key in ("predicted_us", "low_us", "high_us")], rel=1e-9
    )
    for key in ("algorithm", "protocol", "limiting_tier", "evidence"):
        assert getattr(answer, key) == expected[key]
    assert answer.tier_bytes == pytest.approx(
        {tier["name"]: tier["bytes_per_rank"] for tier in expected["tiers"]}
    )


def test_a_torus_takes_its_slice_and_axes():
    group = flitwise.System("tpu-v5p").group("all_gather", 4, slice=(4, 4, 8), axes="x")
    assert group.placement.slice == (4, 4, 8)
    assert group.placement.wrapped_axes == "xyz"


@pytest.mark.parametrize("size", ["1GiB", "1 G", float(GIB), np.int64(GIB), np.float32(GIB)])
def test_a_size_may_be_written_in_many_ways(h100, size):
    assert h100.predict("AllReduce", np.int32(8), size) == h100.predict("all_reduce", 8, GIB)


@pytest.mark.parametrize(("op", "shards"), [("all_gather", 8), ("all_reduce", 1)])
def test_a_shard_gives_the_whole_buffer(h100, op, shards):
    assert h100.predict(op, 8, shard_bytes=GIB) == h100.predict(op, 8, shards * GIB)


@pytest.mark.parametrize(
    ("dimension", "ranks", "stride"), [("tp", 4, 1), ("dp", 6, 4), (("pp", "dp"), 12, 4)]
)
def test_a_mesh_is_ordered_from_the_outermost(h100, dimension, ranks, stride):
    mesh = {"pp": 2, "dp": 6, "tp": 4}
    assert h100.predict("all_reduce", bytes=GIB, mesh=mesh, dimension=dimension) == h100.predict(
        "all_reduce", ranks, GIB, stride=stride, siblings=48 // ranks
    )


@pytest.mark.parametrize(
    ("changes", "exception", "words"),
    [
        ({"op": "all_redcue"}, flitwise.ArgumentError, "all_reduce"),
        ({"bytes": 0}, flitwise.ArgumentError, "bytes"),
        ({"bytes": 1.5}, flitwise.ArgumentError, "whole number"),
        ({"bytes": float("nan")}, flitwise.ArgumentError, "whole number"),
        ({"ranks": 2**32 + 8}, flitwise.ArgumentError, "out of range"),
        ({"ranks": 64, "nodes": 2}, flitwise.PlacementError, "node"),
        ({"algorithm": "torus"}, flitwise.UnsupportedError, "torus"),
        ({"ranks": "8"}, TypeError, "number"),
        ({"ranks": None}, TypeError, "ranks is required"),
        ({"strides": 2}, TypeError, "did you mean 'stride'"),
        ({"shard_bytes": 8}, TypeError, "either"),
        ({"ranks": None, "mesh": {"dp": 4}, "dimension": "tp"}, flitwise.ArgumentError, "'tp'"),
    ],
)
def test_a_bad_query_names_its_cause(h100, changes, exception, words):
    with pytest.raises(exception, match=words):
        h100.predict(**{"op": "all_reduce", "ranks": 8, "bytes": GIB, **changes})


def test_a_group_answers_as_its_system_does_and_outlives_it():
    system = flitwise.System("dgx-a100")
    expected = system.predict("all_reduce", 24, GIB)
    group = system.group("all_reduce", 24)
    del system
    gc.collect()
    assert group.predict(GIB) == expected
    [chosen] = [candidate for candidate in group.candidates(GIB) if candidate.chosen]
    assert chosen.time_s == pytest.approx(expected.time_s)


def test_a_group_takes_its_members_and_their_traffic(h100):
    assert h100.group("all_reduce", accelerators=[0, 8, 16]).placement.nodes == 3
    hot = np.ones((8, 8))
    even = h100.group("alltoall", traffic=hot)
    hot[:, 0] = 8
    assert h100.group("alltoall", traffic=hot).predict(GIB).time_s > 2 * even.predict(GIB).time_s
    with pytest.raises(flitwise.ArgumentError, match="each of the 4 ranks"):
        h100.group("all_reduce", 4, accelerators=[0, 1])


@pytest.mark.parametrize("kind", [lambda mesh: mesh, MappingProxyType, UserDict])
def test_any_mapping_is_a_mesh_in_its_own_order(h100, kind):
    reordered = OrderedDict(tp=8, dp=4)
    reordered.move_to_end("tp")
    along = {"mesh": kind(reordered), "dimension": "dp"}
    expected = h100.predict("all_reduce", 4, GIB, stride=8)
    assert h100.predict("all_reduce", bytes=GIB, **along) == expected
    assert h100.predict("all_reduce", bytes=[GIB], **along).high_s[0] == expected.high_s
    assert pickle.loads(pickle.dumps(h100.group("all_reduce", **along))).predict(GIB) == expected


def test_a_group_says_what_it_is(h100):
    assert (
        repr(h100.group("reduce", 8))
        == "<Group {'op': 'reduce', 'ranks': 8} of <System 'dgx-h100'>>"
    )
    with pytest.raises(flitwise.ArgumentError, match="the -1 ranks"):
        h100.group("reduce", -1, accelerators=[0])


@pytest.mark.parametrize(
    ("mesh", "dimension"),
    [
        ((2, 6, 4), 1),
        ([2, 6, 4], -2),
        (np.array([2, 6, 4]), np.int64(1)),
        ((2, 2, 1, 3, 4), [3, 1]),
        ({"pp": 2, "dp": 6, "tp": 4}, 1),
        ({7: 2, 0: 6, 1: 4}, 0),
        (SimpleNamespace(shape=OrderedDict(pp=2, dp=6, tp=4)), "dp"),  # as JAX's Mesh
    ],
)
def test_a_dimension_is_a_name_or_an_index(h100, mesh, dimension):
    expected = h100.predict("all_gather", 6, GIB, stride=4, siblings=8)
    along = {"mesh": mesh, "dimension": dimension}
    assert h100.predict("all_gather", bytes=GIB, **along) == expected
    assert h100.predict("all_gather", bytes=[GIB], **along).time_s[0] == expected.time_s
    assert h100.group("all_gather", **along).predict(GIB) == expected


def test_dimensions_that_are_not_neighbours_are_a_list_of_ranks(h100):
    expected = h100.group("all_reduce", accelerators=[0, 1, 8, 9], siblings=4).predict(GIB)
    assert h100.predict("all_reduce", bytes=GIB, mesh=(2, 4, 2), dimension=(0, 2)) == expected
    assert h100.predict("all_reduce", bytes=GIB, rank_list=[0, 1, 8, 9], siblings=4) == expected
    sizes = h100.predict("all_reduce", bytes=[GIB], accelerators=np.array([0, 1, 8, 9]))
    assert sizes.time_s[0] == expected.time_s


@pytest.mark.parametrize(
    ("arguments", "exception", "words"),
    [
        ({"mesh": (4, 8), "dimension": 2}, flitwise.ArgumentError, "no dimension 2; it has 0, 1"),
        ({"mesh": (4, 8), "dimension": "dp"}, flitwise.ArgumentError, "no dimension 'dp'"),
        ({"mesh": (4, 8), "dimension": ()}, flitwise.ArgumentError, "one or more"),
        ({"mesh": (-4, -8), "dimension": (0, 1)}, flitwise.ArgumentError, "whole lengths"),
        ({"mesh": (4, 0), "dimension": 0}, flitwise.ArgumentError, "mesh"),
        ({"mesh": (1,) * 40, "dimension": 33}, flitwise.ArgumentError, "at most 16"),
        ({"mesh": "4x8", "dimension": 0}, TypeError, "not str"),
        ({"mesh": np.arange(8).reshape(2, 4), "dimension": 0}, TypeError, "give its shape"),
        ({"mesh": (4, 8)}, TypeError, "with a dimension"),
        ({"ranks": 8, "datatype": np.complex64}, flitwise.ArgumentError, "complex64"),
        ({"ranks": 8, "datatype": np.int64(3)}, TypeError, "must be a str"),
    ],
)
def test_a_bad_mesh_or_type_names_its_cause(h100, arguments, exception, words):
    with pytest.raises(exception, match=words):
        h100.predict("all_reduce", bytes=GIB, **arguments)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("all_gather_into_tensor", "all_gather"),
        ("all_gather_into_tensor_out", "all_gather"),
        ("reduce_scatter_tensor", "reduce_scatter"),
        ("all_to_all_single", "alltoall"),
        ("psum", "all_reduce"),
        ("psum_scatter", "reduce_scatter"),
        ("ppermute", "sendrecv"),
        ("isend", "p2p"),
    ],
)
def test_pytorchs_and_jaxs_names_are_operations(h100, theirs, ours):
    assert h100.predict(theirs, 16, GIB) == h100.predict(ours, 16, GIB)


@pytest.mark.parametrize("datatype", [np.int8, np.dtype("uint8"), "float8_e4m3fn"])
def test_numpys_data_types_are_read(h100, datatype):
    narrow = h100.predict("all_reduce", 8, GIB, datatype=datatype)
    assert narrow == h100.predict("all_reduce", 8, GIB, datatype="int8")
    assert narrow != h100.predict("all_reduce", 8, GIB, datatype=np.float32)


def test_importing_flitwise_loads_no_framework(run):
    code = "import sys, flitwise; flitwise.pytorch.cost_model; print('torch' in sys.modules)"
    assert run(sys.executable, "-c", code).stdout == "False\n"


def test_lists_and_data_types_do_not_cost_a_prepared_group(h100, monkeypatch):
    monkeypatch.setattr(flitwise.Group, "_prepare", None)
    answer = h100.predict("all_reduce", bytes=GIB, mesh=[4, 8], dimension=-1, datatype=np.float16)
    assert answer == h100.predict("all_reduce", 8, GIB, datatype="fp16")
