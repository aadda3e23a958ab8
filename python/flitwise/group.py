"""A group and an operation, resolved once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .arrays import Predictions, plain_array
from .errors import ArgumentError
from .options import Count, Size
from .records import Candidate, Placement


def _rank_list(accelerators: ArrayLike) -> NDArray[np.intc]:
    given = plain_array("accelerators", accelerators)
    if given.ndim != 1 or given.dtype.kind not in "iu" or (given.astype(np.intc) != given).any():
        raise ArgumentError("accelerators must be a flat list of accelerator numbers")
    return given.astype(np.intc)


def _square_matrix(traffic: ArrayLike) -> NDArray[np.float64]:
    matrix = plain_array("traffic", traffic).astype(np.float64, order="C")
    if matrix.ndim != 2 or len(matrix) != len(matrix.T):
        raise ArgumentError(f"traffic must be a square matrix, and its shape is {matrix.shape}")
    return matrix


class Group(_core.GroupBase):
    """Made by `System.group()`, to be asked about many sizes."""

    _arguments: tuple[_core.SystemBase, dict[str, Any], ArrayLike | None, ArrayLike | None]

    def __new__(
        cls,
        system: _core.SystemBase,
        options: Mapping[str, Any],
        accelerators: ArrayLike | None,
        traffic: ArrayLike | None,
    ) -> Group:
        query = {name: copy(value) for name, value in options.items()}
        rank_list = None if accelerators is None else _rank_list(accelerators)
        matrix = None if traffic is None else _square_matrix(traffic)
        for members in (rank_list, matrix):
            if members is not None and query.get("ranks") is None and not query.get("mesh"):
                query["ranks"] = len(members)
        packed = [None if array is None else array.tobytes() for array in (rank_list, matrix)]
        self = cls._prepare(system, query, *packed)
        self._arguments = (system, query, rank_list, matrix)
        return self

    def __repr__(self) -> str:
        system, query = self._arguments[:2]
        given = {name: value for name, value in query.items() if value is not None}
        return f"<Group {given} of {system!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Group, self._arguments

    @property
    def placement(self) -> Placement:
        return Placement(**self._placement())

    def candidates(
        self,
        bytes: Size | None = None,
        *,
        shard_bytes: Size | None = None,
        tokens: Count | None = None,
    ) -> list[Candidate]:
        """Every algorithm and protocol, with its time in parts or the reason that it cannot run."""
        found = self._candidates(bytes, shard_bytes=shard_bytes, tokens=tokens)
        return [Candidate(**fields) for fields in found]

    def _predict_arrays(self, tier_names: tuple[str, ...], *sizes: object) -> Predictions:
        arguments = dict(zip(("bytes", "shard_bytes", "tokens"), sizes, strict=True))
        return Predictions(self, tier_names, arguments)


def slowest_group(
    system: _core.SystemBase,
    options: Mapping[str, Any],
    rank_lists: Sequence[ArrayLike],
    traffic: ArrayLike | None = None,
) -> Group:
    """Of several rank lists, the one that takes longest over a large buffer stands for all."""
    if not rank_lists:
        return Group(system, options, None, traffic)
    groups = (Group(system, options, ranks, traffic) for ranks in rank_lists)
    return max(groups, key=lambda group: group.predict(1 << 30).time_s)
