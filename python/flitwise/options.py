"""The types of the arguments of a query, a plan and an override."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from .keywords import (
    ArrayQueryKeywords,
    Count,
    GivenDeployment,
    GivenLayout,
    JobOptions,
    QueryKeywords,
    ServiceOptions,
)

Size = Count | float | np.floating[Any] | str


# A word, or a framework's function of that name, such as torch.distributed.all_reduce.
Named = str | Callable[..., Any]


class _Shaped(Protocol):
    """PyTorch's DeviceMesh, or JAX's Mesh."""

    @property
    def shape(self) -> Any: ...


class _Mesh(TypedDict, total=False):
    mesh: Mapping[Any, Count] | Sequence[Count] | _Shaped | None
    dimension: Hashable | list[Any] | None
    accelerators: ArrayLike | None
    rank_list: ArrayLike | None


class Options(QueryKeywords, _Mesh, total=False):
    """The keywords of one query."""


class ArrayOptions(ArrayQueryKeywords, _Mesh, total=False):
    """The keywords of an array of queries."""


class PlanOptions(JobOptions, GivenLayout, total=False):
    """The keywords of `System.plan()`."""


class ServeOptions(ServiceOptions, GivenDeployment, total=False):
    """The keywords of `System.serve()`."""

    max_ttft: float | str | None
    max_tpot: float | str | None
    memory_limit: float | None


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
