"""The types of the arguments of a query, a plan and an override.

The keywords are the optional fields of lib/fields.h, and `--help` explains each as a flag. None
stands for the default.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike

Count = int | np.integer[Any]
Size = Count | float | np.floating[Any] | str
# A word, or a framework's function of that name, such as torch.distributed.all_reduce.
Named = str | Callable[..., Any]
MeasuredRuns = Iterable[Mapping[str, Any]]


class _Shaped(Protocol):
    """PyTorch's DeviceMesh, or JAX's Mesh."""

    @property
    def shape(self) -> Any: ...


class _Shapes(TypedDict, total=False):
    mesh: Mapping[Any, Count] | Sequence[Count] | _Shaped | None
    dimension: Hashable | list[Any] | None
    accelerators: ArrayLike | None
    rank_list: ArrayLike | None
    slice: Sequence[int] | None


class Options(_Shapes, total=False):
    """The keywords of one query."""

    nodes: Count | None
    algorithm: str | None
    protocol: str | None
    datatype: object | None
    launch: str | None
    max_channels: Count | None
    ranks_per_domain: Count | None
    stride: Count | None
    siblings: Count | None
    source: Count | None
    destination: Count | None
    axes: str | None
    twisted: bool | None
    skew: float | None
    copies_per_token: Count | None
    domains_per_token: Count | None
    kernel: str | None
    tokens: Count | None
    hidden: Count | None
    experts: Count | None
    top_k: Count | None
    max_nodes: Count | None


class ArrayOptions(_Shapes, total=False):
    """The keywords of an array of queries."""

    nodes: ArrayLike | None
    algorithm: ArrayLike | None
    protocol: ArrayLike | None
    datatype: ArrayLike | None
    launch: ArrayLike | None
    max_channels: ArrayLike | None
    ranks_per_domain: ArrayLike | None
    stride: ArrayLike | None
    siblings: ArrayLike | None
    source: ArrayLike | None
    destination: ArrayLike | None
    axes: ArrayLike | None
    twisted: ArrayLike | None
    skew: ArrayLike | None
    copies_per_token: ArrayLike | None
    domains_per_token: ArrayLike | None
    kernel: ArrayLike | None
    tokens: ArrayLike | None
    hidden: ArrayLike | None
    experts: ArrayLike | None
    top_k: ArrayLike | None
    max_nodes: ArrayLike | None


class JobOptions(TypedDict, total=False):
    workload: str | None
    precision: str | None
    attention: str | None
    overlap: bool | str | None
    fp8_dispatch: bool | str | None
    imbalance: float | None
    order: str | None
    memory_limit_bytes: float | str | None
    framework: str | None
    recipe: str | None
    routing: str | None
    capacity: float | None
    mtp: Count | None
    graphs: str | None
    optimizer_state: str | None
    gradients: str | None
    train_tokens: Size | None
    price: float | None


class GivenLayout(TypedDict, total=False):
    tp: Count | None
    pp: Count | None
    vp: Count | None
    cp: Count | None
    ep: Count | None
    dp: Count | None
    zero: Count | str | None
    micro_batch: Count | None
    recompute: str | None
    sequence_parallel: bool | str | None
    cp_exchange: str | None
    dispatch: str | None
    schedule: str | None
    etp: Count | None
    replicas: Count | None
    ep_overlap: bool | str | None
    recompute_layers: Count | None


class PlanOptions(JobOptions, GivenLayout, total=False):
    """The keywords of `System.plan()`."""

    memory_limit: float | str | None


class ServiceOptions(TypedDict, total=False):
    concurrency: Count | None
    engine: str | None
    weights: str | None
    kv_cache: str | None
    max_ttft_s: float | str | None
    max_tpot_s: float | str | None
    price: float | None
    requests_per_client: Count | None
    memory_limit_bytes: float | str | None


class GivenDeployment(TypedDict, total=False):
    tp: Count | None
    pp: Count | None
    ep: Count | None
    attention_dp: bool | str | None
    replicas: Count | None
    pools: str | None
    prefill_tp: Count | None
    prefill_pp: Count | None
    prefill_ep: Count | None
    prefill_attention_dp: bool | str | None
    prefill_replicas: Count | None


class ServeOptions(ServiceOptions, GivenDeployment, total=False):
    """The keywords of `System.serve()`."""

    max_ttft: float | str | None
    max_tpot: float | str | None
    memory_limit: float | str | None


Setting = str | float | np.generic | Sequence[str | int] | None
Overrides = Mapping[str, Setting]


def settings_of(overrides: Overrides) -> tuple[tuple[str, str], ...]:
    """Each name, and its value as `--set` would take it."""
    return tuple((name, _setting_text(value)) for name, value in overrides.items())


def _setting_text(value: Setting) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(str, value))}]"
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(value)
