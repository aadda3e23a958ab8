"""Turns what planners hold, such as a DeviceMesh or a dtype, into what the extension reads.

Those objects are recognised by their attributes, so that no framework is imported.
"""

import math
import operator
import sys
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError

_MAX_RANKS = 1 << 24


class Query(NamedTuple):
    """A query's keywords, and the ranks of each of its groups if the keywords cannot give them."""

    keywords: dict[str, Any]
    rank_lists: Sequence[Any] = ()


def plain_query(keywords: Mapping[str, Any]) -> Query:
    """The same query with words for objects, and a tuple or rank lists for its mesh."""
    plain = {name: value for name, value in keywords.items() if value is not None}
    for name in ("op", "datatype"):
        if name in plain:
            plain[name] = _word(plain[name])
    if "rank_list" in plain:
        if "accelerators" in plain:
            raise TypeError("rank_list and accelerators are one argument; give only one")
        plain["accelerators"] = plain.pop("rank_list")
    if hasattr(plain.get("mesh"), "mesh_dim_names") and plain["mesh"].ndim == 1:
        plain.setdefault("dimension", 0)  # a slice of a DeviceMesh, such as mesh["dp"]
    rank_lists = [plain.pop("accelerators")] if "accelerators" in plain else []
    if "mesh" not in plain or "dimension" not in plain:
        return Query(plain, rank_lists)
    spanned = _span(plain.pop("mesh"), plain.pop("dimension"))
    if spanned.rank_lists and (rank_lists or "ranks" in plain or "stride" in plain):
        raise TypeError("a mesh sets the group's ranks; leave them out")
    return Query(spanned.keywords | plain, spanned.rank_lists or rank_lists)


def describe_groups(groups: NDArray[Any], devices: int) -> Query:
    """Groups that run at once, a row of global ranks for each, in a job of `devices`."""
    groups = np.sort(groups)
    ranks = groups.shape[1]
    stride = int(groups[0, 1] - groups[0, 0]) if ranks > 1 else 1
    is_even = stride > 0 and (np.diff(groups) == stride).all()
    is_aligned = is_even and not (groups[:, 0] // stride % ranks).any()
    if is_aligned and devices % (ranks * stride) == 0 and groups.max() < devices:
        return Query({"mesh": (devices // (ranks * stride), ranks, stride), "dimension": 1})
    return Query({"siblings": devices // ranks}, list(groups))


def _word(value: Any) -> Any:
    """The name of a function, such as jax.lax.psum, or of a data type. Anything else is kept."""
    if isinstance(value, np.dtype):
        return value.name
    if type(value).__name__ == "dtype":  # torch.bfloat16
        return str(value).rpartition(".")[2]
    return getattr(value, "__name__", "").partition(".")[0] or value


def _span(mesh: Any, dimension: Any) -> Query:
    dimensions = tuple(dimension) if isinstance(dimension, tuple | list) else (dimension,)
    if hasattr(mesh, "mesh_dim_names"):
        return _span_device_mesh(mesh, dimensions)
    if isinstance(getattr(mesh, "shape", None), Mapping):  # JAX's Mesh
        mesh = mesh.shape
    if isinstance(mesh, Mapping):
        return _span_lengths(tuple(mesh.values()), _indices(dimensions, tuple(mesh), len(mesh)))
    if isinstance(mesh, np.ndarray) and mesh.ndim != 1:
        raise TypeError(
            "mesh is the length of each dimension; for an array of ranks, give its shape"
        )
    if isinstance(mesh, Sequence | np.ndarray) and not isinstance(mesh, str):
        return _span_lengths(tuple(mesh), _indices(dimensions, (), len(mesh)))
    raise TypeError(f"mesh must be a tuple, a dict or a DeviceMesh, not {type(mesh).__name__}")


def _indices(dimensions: Sequence[Any], names: Sequence[Any], count: int) -> tuple[int, ...]:
    """Each dimension is a name, or else an index, which may count from the end."""
    indices = set()
    for dimension in dimensions:
        if dimension in names:
            indices.add(names.index(dimension))
        elif isinstance(dimension, int | np.integer) and -count <= dimension < count:
            indices.add(operator.index(dimension) % count)
        else:
            known = ", ".join(map(repr, names or range(count)))
            raise ArgumentError(f"the mesh has no dimension {dimension!r}; it has {known}")
    if not indices:
        raise ArgumentError("a group spans one or more of a mesh's dimensions")
    return tuple(sorted(indices))


def _span_lengths(lengths: tuple[int, ...], indices: tuple[int, ...]) -> Query:
    devices = math.prod(lengths)
    if min(lengths) < 1 or devices > _MAX_RANKS or any(length % 1 for length in lengths):
        raise ArgumentError(f"the mesh {lengths} must have whole lengths, and 1 to 2^24 devices")
    outer, inner = math.prod(lengths[: indices[0]]), math.prod(lengths[indices[-1] + 1 :])
    ranks = math.prod(lengths[index] for index in indices)
    if outer * ranks * inner == devices:  # the dimensions are neighbours
        return Query({"mesh": (outer, ranks, inner), "dimension": 1})
    return _span_ranks(np.arange(devices).reshape(lengths), indices, devices)


@lru_cache(maxsize=256)
def _span_device_mesh(mesh: Any, dimensions: tuple[Any, ...]) -> Query:
    """A slice such as mesh["dp"] holds one rank's group, and the rest of its root run beside it."""
    dispatch = sys.modules.get("torch.utils._python_dispatch")
    with getattr(dispatch, "_disable_current_modes", nullcontext)():  # a planner may be tracing
        ranks = np.array(mesh.mesh.tolist())
    indices = _indices(dimensions, mesh.mesh_dim_names or (), ranks.ndim)
    root = mesh._get_root_mesh() if hasattr(mesh, "_get_root_mesh") else mesh
    return _span_ranks(ranks, indices, root.size())


def _span_ranks(ranks: NDArray[Any], indices: tuple[int, ...], devices: int) -> Query:
    spanned_last = np.moveaxis(ranks, indices, range(-len(indices), 0))
    size = math.prod(ranks.shape[index] for index in indices)
    return describe_groups(spanned_last.reshape(-1, size), devices)
