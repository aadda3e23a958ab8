"""The keywords of a query and of a plan. flitwise/model.h documents each."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

Count = int | np.integer[Any]
Size = Count | float | np.floating[Any] | str


class _Shapes(TypedDict, total=False):
    mesh: Mapping[Any, Count] | None
    dimension: Hashable | list[Any] | None
    slice: Sequence[int] | None


class Options(_Shapes, total=False):
    """None stands for the default."""

    nodes: Count | None
    ranks_per_domain: Count | None
    stride: Count | None
    siblings: Count | None
    source: Count | None
    destination: Count | None
    axes: str | None
    twisted: bool | None
    algorithm: str | None
    protocol: str | None
    datatype: str | None
    launch: str | None
    max_channels: Count | None
    skew: float | None
    copies_per_token: Count | None
    domains_per_token: Count | None


class ArrayOptions(_Shapes, total=False):
    """The same, where any may be an array."""

    nodes: ArrayLike | None
    ranks_per_domain: ArrayLike | None
    stride: ArrayLike | None
    siblings: ArrayLike | None
    source: ArrayLike | None
    destination: ArrayLike | None
    axes: ArrayLike | None
    twisted: ArrayLike | None
    algorithm: ArrayLike | None
    protocol: ArrayLike | None
    datatype: ArrayLike | None
    launch: ArrayLike | None
    max_channels: ArrayLike | None
    skew: ArrayLike | None
    copies_per_token: ArrayLike | None
    domains_per_token: ArrayLike | None


class JobOptions(TypedDict, total=False):
    """Never searched. None stands for the default."""

    precision: str | None
    attention: str | None
    overlap: bool | str | None
    fp8_dispatch: bool | str | None
    order: str | None
    imbalance: float | None
    memory_limit_bytes: float | None


class GivenLayout(TypedDict, total=False):
    """What is left out, or None, is searched."""

    tp: Count | None
    pp: Count | None
    vp: Count | None
    cp: Count | None
    ep: Count | None
    dp: Count | None
    micro_batch: Count | None
    zero: Count | str | None
    recompute: str | None
    sequence_parallel: bool | str | None
    cp_exchange: str | None
    dispatch: str | None
    schedule: str | None


class PlanOptions(JobOptions, GivenLayout, total=False):
    pass


Setting = str | float | np.generic | Sequence[str | int] | None
Overrides = Mapping[str, Setting]


def setting_text(value: Setting) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(str, value))}]"
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(value)
