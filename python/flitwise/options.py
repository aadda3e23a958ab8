"""The types of the arguments of a query, a plan and an override."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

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


class _Mesh(TypedDict, total=False):
    mesh: Mapping[Any, Count] | None
    dimension: Hashable | list[Any] | None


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


def setting_text(value: Setting) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(str, value))}]"
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    return str(value)
