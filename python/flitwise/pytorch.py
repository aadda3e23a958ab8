"""Makes PyTorch's planners ask Flitwise what a collective costs.

    with flitwise.pytorch.cost_model(flitwise.System("dgx-h100")):
        ...  # DTensor, Inductor and AutoParallel

A global rank is taken to be an accelerator's number, counted host by host.
"""

import importlib
import inspect
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np

from .errors import UnsupportedError
from .group import Group
from .meshes import describe_groups
from .system import System

__all__ = ["cost_model"]

_DTENSOR_COSTS = "torch.distributed.tensor._collective_utils"
_AUTOPARALLEL_COSTS = "autoparallel.cost_models.collective_runtime_estimation"
_GIB = 1 << 30
_UNKNOWN_LENGTH = 8192  # of a dimension that depends on the data, as DTensor assumes


@contextmanager
def cost_model(system: System | str) -> Iterator[None]:
    """Within the block, DTensor, Inductor and AutoParallel take collectives' costs from `system`.

    PyTorch's own are restored afterwards. Plan in the thread that enters the block, as PyTorch
    keeps settings and caches for each thread. If its private functions are not as expected, this
    raises UnsupportedError and changes nothing.
    """
    importlib.import_module("torch")
    opened = system if isinstance(system, System) else System(system)
    with ExitStack() as stack:
        _hook_dtensor(stack, opened)
        _hook_inductor(stack, opened)
        _hook_autoparallel(stack, opened)
        yield


# ---- Reaching into PyTorch ----------------------------------------------------------------------


def _changed(path: str, how: str) -> UnsupportedError:
    return UnsupportedError(
        f"{path} {how} (PyTorch {sys.modules['torch'].__version__}), so Flitwise cannot supply "
        "its costs; it was tested with PyTorch 2.10 and 2.14"
    )


def _find(module: str, path: str, parameters: Sequence[str] | None = None) -> Any:
    """Finds a private object. A function must keep its parameters, whose names give its units."""
    try:
        found: Any = importlib.import_module(module)
        for name in path.split("."):
            found = getattr(found, name)
    except (ImportError, AttributeError) as error:
        raise _changed(f"{module}.{path}", "is missing") from error
    if parameters is not None and list(inspect.signature(found).parameters) != list(parameters):
        raise _changed(f"{module}.{path}", f"no longer takes ({', '.join(parameters)})")
    return found


def _rebind(name: str, old: object, new: object) -> None:
    for module in list(sys.modules.values()):
        if getattr(module, "__dict__", {}).get(name) is old:
            setattr(module, name, new)


def _replace(stack: ExitStack, name: str, theirs: object, ours: object) -> None:
    """Replaces a function in every module that has imported it by name, until the stack closes."""
    stack.callback(_rebind, name, ours, theirs)
    _rebind(name, theirs, ours)


def _clear_now_and_later(stack: ExitStack, clear: Callable[[], object]) -> None:
    """A cached choice would outlive the costs that it was made with."""
    stack.callback(clear)
    clear()


def _concrete(size: Any) -> float:
    """A symbolic size's likely value. int() would make the compiled graph depend on that value."""
    if isinstance(size, int | float):
        return size
    if size.node.hint is not None:
        return float(size.node.hint)
    return float(size.node.expr.subs(dict.fromkeys(size.node.expr.free_symbols, _UNKNOWN_LENGTH)))


# ---- DTensor ------------------------------------------------------------------------------------


def _dtensor_cost(system: System, op: str) -> Callable[[float, Any, int], float]:
    """DTensor gives the whole buffer in GiB, and takes microseconds."""
    groups: dict[tuple[int, int], tuple[Group, Any]] = {}

    def cost_us(bytes_gb: float, mesh_topo: Any, mesh_dim: int) -> float:
        key = (id(mesh_topo), mesh_dim)
        if key not in groups:  # The entry holds mesh_topo, so that its id is not reused.
            groups[key] = system.group(op, mesh=mesh_topo.mesh, dimension=mesh_dim), mesh_topo
        size_bytes = math.ceil(_concrete(bytes_gb) * _GIB)
        return 1e6 * groups[key][0].predict(size_bytes).time_s if size_bytes else 0.0

    return cost_us


def _hook_dtensor(stack: ExitStack, system: System) -> None:
    """DTensor has no hook, so the three functions that all its costs come from are replaced."""
    _find(_DTENSOR_COSTS, "redistribute_cost")
    if "mesh" not in inspect.signature(_find(_DTENSOR_COSTS, "MeshTopoInfo")).parameters:
        raise _changed(f"{_DTENSOR_COSTS}.MeshTopoInfo", "no longer holds its mesh")
    functions = filter(inspect.isfunction, vars(sys.modules[_DTENSOR_COSTS]).values())
    called = {name for function in functions for name in function.__code__.co_names}
    for op in ("allgather", "reduce_scatter", "allreduce"):
        name = f"{op}_cost"
        theirs = _find(_DTENSOR_COSTS, name, ("bytes_gb", "mesh_topo", "mesh_dim"))
        if name not in called:
            raise _changed(f"{_DTENSOR_COSTS}.{name}", "is no longer called")
        _replace(stack, name, theirs, _dtensor_cost(system, op))
    for module, path in [
        ("torch.distributed.tensor.debug", "_clear_python_sharding_prop_cache"),
        ("torch.distributed.tensor.debug", "_clear_fast_path_sharding_prop_cache"),
        ("torch.distributed.tensor._redistribute", "_gen_transform_infos.cache_clear"),
    ]:
        _clear_now_and_later(stack, _find(module, path))


# ---- Inductor -----------------------------------------------------------------------------------

# What the names of the functional collectives start with.
_INDUCTOR_OPS = {
    "all_reduce": "all_reduce",
    "all_gather": "all_gather",
    "reduce_scatter": "reduce_scatter",
    "all_to_all": "alltoall",
    "shard_dim_alltoall": "alltoall",
    "broadcast": "broadcast",
    "isend": "p2p",
    "irecv": "p2p",
}


def _op_of(node: Any) -> str | None:
    """The operation of an FX node; None unless it is a collective."""
    if getattr(node.target, "namespace", "").startswith(("_c10d_functional", "_dtensor")):
        name = node.target.__name__
        return next((op for start, op in _INDUCTOR_OPS.items() if name.startswith(start)), None)
    return None


def _argument(node: Any, name: str) -> Any:
    """An FX node's argument. In a traced graph, a process group is itself a node."""
    names = [argument.name for argument in node.target._schema.arguments]
    given = dict(zip(names, node.args, strict=False)) | dict(node.kwargs)
    if name not in given:
        raise _changed(str(node.target), f"no longer takes {name}")
    return given[name].meta["val"] if hasattr(given[name], "meta") else given[name]


def _inputs_of(node: Any) -> list[Any]:
    """The tensors that a collective sends. A coalesced one has several."""
    given = _argument(node, node.target._schema.arguments[0].name)
    return [each.meta["val"] for each in given] if isinstance(given, list | tuple) else [given]


def _members_of(node: Any, op: str) -> dict[str, Any]:
    """The keywords that describe a collective's group."""
    distributed = importlib.import_module("torch.distributed")
    group = _argument(node, "group_name")
    if isinstance(group, str):
        group = _find("torch.distributed.distributed_c10d", "_resolve_process_group")(group)
    ranks = distributed.get_process_group_ranks(group)
    if op == "p2p":
        peer = _argument(node, "dst" if node.target.__name__.startswith("isend") else "src")
        return {"accelerators": sorted({distributed.get_rank(), ranks[int(_concrete(peer))]})}
    keywords, rank_lists = describe_groups(np.array([ranks]), distributed.get_world_size())
    return keywords | {"accelerators": rank_lists[0]} if rank_lists else keywords


class _InductorCosts:
    """Inductor pickles its settings into its cache's keys, so each system gets its own entries."""

    def __init__(self, system: System, scheduler_hook: Any, graph_hook: Any) -> None:
        self.system = system
        self.earlier_scheduler_hook = scheduler_hook
        self.earlier_graph_hook = graph_hook

    def __deepcopy__(self, _: object) -> "_InductorCosts":
        return self

    def scheduler_node_ms(self, snode: Any) -> Any:
        is_collective = _find("torch._inductor.utils", "is_collective")(snode.node)
        if is_collective and (op := _op_of(snode.node.fx_node)):
            return self._collective_ms(snode.node.fx_node, op, None)
        earlier = self.earlier_scheduler_hook
        return earlier(snode) if callable(earlier) else snode.get_estimated_runtime()

    def graph_node_ms(self, node: Any, override_size: int | None = None) -> Any:
        if op := _op_of(node):
            return self._collective_ms(node, op, override_size)
        return self.earlier_graph_hook and self.earlier_graph_hook(node, override_size)

    def _collective_ms(self, node: Any, op: str, override_size: int | None) -> float:
        """`override_size` is the input's and the output's bytes together; 0 asks for latency."""
        tensors = _inputs_of(node)
        size_bytes = sum(_concrete(each.numel()) * each.element_size() for each in tensors)
        members = _members_of(node, op)
        ranks = len(members["accelerators"]) if "accelerators" in members else members["mesh"][1]
        if size_bytes == 0 or ranks == 1:
            return 0.0
        if override_size is not None:
            other_side = 1 / ranks if op in ("all_gather", "reduce_scatter") else 1
            size_bytes = max(override_size / (1 + other_side), 1)
        elif op == "all_gather":
            size_bytes *= ranks
        if "reduce" in op:  # NCCL reduces complex numbers as pairs of reals
            members["datatype"] = tensors[0].dtype.to_real()
        time_s: float = self.system.predict(op, bytes=round(size_bytes), **members).time_s
        return 1e3 * time_s


def _hook_inductor(stack: ExitStack, system: System) -> None:
    config = "torch._inductor.config"
    scheduler_hook = "estimate_op_runtime"
    graph_hook = "aten_distributed_optimizations.custom_runtime_estimation"
    costs = _InductorCosts(system, _find(config, scheduler_hook), _find(config, graph_hook))
    hooks = {scheduler_hook: costs.scheduler_node_ms, graph_hook: costs.graph_node_ms}
    stack.enter_context(_find(config, "patch")(hooks))


# ---- AutoParallel -------------------------------------------------------------------------------


def _hook_autoparallel(stack: ExitStack, system: System) -> None:
    """An unrelated package on PyPI has the same name, and neither of these modules."""
    package = find_spec("autoparallel")
    if not package or not package.submodule_search_locations:
        return
    if not (find_spec("autoparallel.api") or find_spec("autoparallel.cost_models")):
        return

    def cost_us(
        collective: str,
        comm_bytes: Any,
        mesh_shape: Sequence[int],
        mesh_dim: int,
        mesh_topo: object = None,
    ) -> float:
        size_bytes = math.ceil(_concrete(comm_bytes))
        if size_bytes == 0:
            return 0.0
        mesh = tuple(mesh_shape)
        return (
            1e6 * system.predict(collective, None, size_bytes, mesh=mesh, dimension=mesh_dim).time_s
        )

    name = "collective_comm_cost"
    theirs = _find(_AUTOPARALLEL_COSTS, name, list(inspect.signature(cost_us).parameters))
    _clear_now_and_later(stack, _find(_AUTOPARALLEL_COSTS, "reset_comms_cost_cache"))
    _replace(stack, name, theirs, cost_us)
