import sys

import pytest
import torch
import torch.distributed._functional_collectives  # registers the operators
from torch._inductor import config
from torch._inductor.comms import estimate_op_runtime
from torch._inductor.fx_passes.overlap_scheduling import estimate_collective_time
from torch._subclasses import FakeTensorMode
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Partial, Replicate, Shard
from torch.distributed.tensor import _collective_utils as costs
from torch.distributed.tensor._dtensor_spec import DTensorSpec, TensorMeta
from torch.fx.experimental.proxy_tensor import make_fx

import flitwise
from flitwise.pytorch import cost_model

C10D = torch.ops._c10d_functional
SHAPE = (4096, 2048)
BYTES = 4096 * 2048 * 2


def redistribution_us(mesh, dimension, before, after, shape=SHAPE):
    meta = TensorMeta(torch.Size(shape), (shape[1], 1), torch.bfloat16)

    def spec(placement):
        placements = [placement if i == dimension else Replicate() for i in range(mesh.ndim)]
        return DTensorSpec(mesh, tuple(placements), meta)

    return costs.redistribute_cost(spec(before), spec(after))


@pytest.mark.parametrize("dimension", [0, 1])
@pytest.mark.parametrize(
    ("op", "before", "after"),
    [
        ("all_gather", Shard(0), Replicate()),
        ("reduce_scatter", Partial(), Shard(0)),
        ("all_reduce", Partial(), Replicate()),
    ],
)
def test_dtensors_costs_are_predictions(h100, mesh, dimension, op, before, after):
    expected_s = h100.predict(op, bytes=BYTES, mesh=(4, 8), dimension=dimension).time_s
    with cost_model(h100):
        assert redistribution_us(mesh, dimension, before, after) == 1e6 * expected_s


def test_dtensor_can_ask_while_it_traces(h100, mesh):
    fresh = init_device_mesh("cpu", (2, 16))
    costs.MeshTopoInfo.build_from_mesh(fresh)
    expected_s = h100.predict("all_reduce", bytes=BYTES, mesh=(2, 16), dimension=1).time_s
    with cost_model(h100), FakeTensorMode():
        assert redistribution_us(fresh, 1, Partial(), Replicate()) == 1e6 * expected_s


def test_an_empty_tensor_and_one_rank_cost_dtensor_nothing(h100, mesh):
    column = costs.MeshTopoInfo.build_from_mesh(init_device_mesh("cpu", (32, 1)))
    with cost_model(h100):
        assert redistribution_us(mesh, 0, Partial(), Replicate(), shape=(0, 8)) == 0
        assert costs.allreduce_cost(1.0, column, 1) == 0


def collective_node(call, *shapes, dtype=torch.bfloat16, mode="fake"):
    graph = make_fx(call, tracing_mode=mode)(*(torch.empty(s, dtype=dtype) for s in shapes)).graph
    return next(node for node in graph.nodes if "c10d" in str(node.target))


def graph_ms(node, override_size=None):
    hook = config.aten_distributed_optimizations.custom_runtime_estimation
    return estimate_collective_time(node, override_size, hook)


# Each has a call, and the whole buffer's bytes over those of the input, on a group of n.
COLLECTIVES = {
    "all_reduce": (lambda x, n, name: C10D.all_reduce(x, "sum", name), lambda n: 1),
    "all_gather": (lambda x, n, name: C10D.all_gather_into_tensor(x, n, name), lambda n: n),
    "reduce_scatter": (
        lambda x, n, name: C10D.reduce_scatter_tensor(x, "sum", n, name),
        lambda n: 1,
    ),
    "alltoall": (
        lambda x, n, name: C10D.all_to_all_single(x, [4096 // n] * n, [4096 // n] * n, name),
        lambda n: 1,
    ),
    "broadcast": (lambda x, n, name: C10D.broadcast(x, 0, name), lambda n: 1),
}


def call_and_time_ms(system, mesh, op, dimension):
    call, growth = COLLECTIVES[op]
    ranks, name = mesh.size(dimension), mesh.get_group(dimension).group_name
    answer = system.predict(op, bytes=BYTES * growth(ranks), mesh=(4, 8), dimension=dimension)
    return (lambda x: C10D.wait_tensor(call(x, ranks, name))), 1e3 * answer.time_s


@pytest.mark.parametrize("mode", ["fake", "symbolic"])
@pytest.mark.parametrize("dimension", [0, 1])
@pytest.mark.parametrize("op", COLLECTIVES)
def test_inductor_gets_milliseconds_for_graph_nodes(h100, mesh, op, dimension, mode):
    call, expected_ms = call_and_time_ms(h100, mesh, op, dimension)
    node = collective_node(call, SHAPE, mode=mode)
    with cost_model(h100):
        assert graph_ms(node) == expected_ms


def test_an_overridden_size_counts_the_input_and_the_output(h100, mesh):
    call, expected_ms = call_and_time_ms(h100, mesh, "all_gather", 0)
    node = collective_node(call, (8, 8))
    with cost_model(h100):
        assert graph_ms(node, BYTES + 4 * BYTES) == expected_ms
        least = h100.predict("all_gather", bytes=1, mesh=(4, 8), dimension=0)
        assert graph_ms(node, 0) == 1e3 * least.time_s


def test_coalesced_tensors_add_up_and_their_type_counts(h100, mesh):
    name = mesh.get_group("tp").group_name
    node = collective_node(
        lambda x, y: C10D.all_reduce_coalesced([x, y], "sum", name), SHAPE, SHAPE, dtype=torch.int8
    )
    with cost_model(h100):
        assert graph_ms(node) == 1e3 * h100.predict("all_reduce", 8, BYTES, datatype="int8").time_s


@pytest.mark.skipif(not hasattr(C10D, "isend"), reason="this PyTorch has no functional send")
def test_a_send_costs_its_own_path(h100, mesh):
    name = mesh.get_group("dp").group_name
    node = collective_node(lambda x: C10D.isend(x, 1, 0, name), SHAPE)
    with cost_model(h100):
        assert graph_ms(node) == 1e3 * h100.predict("p2p", 2, BYTES, nodes=2).time_s


def test_an_empty_tensor_and_one_rank_cost_inductor_nothing(h100, mesh):
    alone = torch.distributed.new_group([0]).group_name
    empty = collective_node(call_and_time_ms(h100, mesh, "all_reduce", 0)[0], (0, 8))
    lone = collective_node(lambda x: C10D.all_reduce(x, "sum", alone), SHAPE)
    with cost_model(h100):
        assert graph_ms(empty) == graph_ms(lone) == 0


def test_compute_nodes_keep_the_earlier_estimate(h100):
    [*_, product, _] = make_fx(lambda x: x @ x)(torch.empty(4, 4)).graph.nodes
    distributed = config.aten_distributed_optimizations
    with cost_model(h100):
        assert distributed.custom_runtime_estimation(product, None) is None
    earlier = {"aten_distributed_optimizations.custom_runtime_estimation": lambda node, size: 7.0}
    with config.patch(earlier), cost_model(h100):
        assert distributed.custom_runtime_estimation(product, None) == 7


class StopCompiling(BaseException):
    """Ends a compilation once it has been scheduled, so that no C++ compiler is needed."""


@pytest.mark.parametrize("op", ["all_reduce", "all_gather", "reduce_scatter"])
def test_inductor_gets_milliseconds_for_scheduler_nodes(h100, mesh, op):
    call, expected_ms = call_and_time_ms(h100, mesh, op, 0)
    estimates_ms = []

    def record(snodes):
        estimates_ms.extend(map(estimate_op_runtime, snodes))
        raise StopCompiling

    settings = {
        "reorder_for_compute_comm_overlap": True,
        "reorder_for_compute_comm_overlap_passes": [record],
        "force_disable_caches": True,
        "cpp.vec_isa_ok": False,
    }
    torch._dynamo.reset()
    with cost_model(h100), config.patch(settings), pytest.raises(StopCompiling):
        torch.compile(lambda x: call(x + 1) * 2)(torch.empty(SHAPE, dtype=torch.bfloat16))
    assert len(estimates_ms) > 2
    assert [ms for ms in estimates_ms if ms] == [expected_ms]  # on a CPU, compute counts as 0


def test_inductors_cache_tells_systems_apart(h100):
    def saved(system):
        with cost_model(system):
            return config.save_config()

    assert saved(h100) == saved(h100) != saved("dgx-a100")


def hooks():
    return (
        costs.allgather_cost,
        costs.reduce_scatter_cost,
        costs.allreduce_cost,
        config.estimate_op_runtime,
        config.aten_distributed_optimizations.custom_runtime_estimation,
    )


def test_all_is_restored_after_nesting_and_after_an_exception(h100, mesh):
    theirs = hooks()
    with pytest.raises(KeyError), cost_model(h100):
        outer = hooks()
        outer_us = redistribution_us(mesh, 0, Partial(), Replicate())
        with cost_model("dgx-a100"):
            assert redistribution_us(mesh, 0, Partial(), Replicate()) > outer_us
        assert hooks() == outer
        assert all(ours != before for ours, before in zip(outer, theirs, strict=True))
        raise KeyError
    assert hooks() == theirs


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda patch: patch.delattr(costs, "allreduce_cost"), "allreduce_cost is missing"),
        (
            lambda patch: patch.setattr(costs, "allreduce_cost", lambda nbytes, topo, dim: 0),
            r"no longer takes \(bytes_gb, mesh_topo, mesh_dim\)",
        ),
        (lambda patch: patch.setattr(costs, "MeshTopoInfo", lambda sizes: 0), "its mesh"),
    ],
)
def test_a_changed_pytorch_is_refused_and_left_alone(h100, monkeypatch, change, words):
    theirs = costs.allgather_cost
    change(monkeypatch)
    with pytest.raises(flitwise.UnsupportedError, match=words), cost_model(h100):
        pass
    assert costs.allgather_cost is theirs


@pytest.fixture
def autoparallel(tmp_path, monkeypatch):
    """A stand-in with the modules and signatures of AutoParallel's, which is not on PyPI."""
    folder = tmp_path / "autoparallel" / "cost_models"
    folder.mkdir(parents=True)
    (folder / "collective_runtime_estimation.py").write_text(
        "resets = []\n"
        "def reset_comms_cost_cache(): resets.append(1)\n"
        "def collective_comm_cost(collective, comm_bytes, mesh_shape, mesh_dim, mesh_topo=None):\n"
        "    return -1\n"
    )
    (folder.parent / "debug_helpers.py").write_text(
        "from .cost_models.collective_runtime_estimation import collective_comm_cost\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in [name for name in sys.modules if name.startswith("autoparallel")]:
        del sys.modules[name]


def test_autoparallel_gets_microseconds_wherever_it_holds_the_function(h100, autoparallel):
    expected = h100.predict("all_gather", bytes=BYTES, mesh=(4, 8), dimension=0)
    with cost_model(h100):
        from autoparallel import debug_helpers
        from autoparallel.cost_models.collective_runtime_estimation import resets

        cost_us = debug_helpers.collective_comm_cost
        assert cost_us("allgather", BYTES, (4, 8), 0) == 1e6 * expected.time_s
        assert cost_us("all_to_all", 0, (4, 8), 0) == cost_us("allreduce", 8, (4, 1), 1) == 0
    assert debug_helpers.collective_comm_cost("allgather", BYTES, (4, 8), 0) == -1
    assert len(resets) == 2
