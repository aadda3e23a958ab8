"""Predictions for arrays of sizes, or of whole queries."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from .errors import ArgumentError

Floats = NDArray[np.float64]
Words = NDArray[np.str_]
_Value = TypeVar("_Value")

# Each of these is one value, though it is a sequence.
_NEVER_ARRAYS = ("slice", "mesh", "dimension")


def is_column(name: str, value: object) -> bool:
    return name not in _NEVER_ARRAYS and not isinstance(
        value, int | float | str | np.generic | None
    )


def plain_array(name: str, values: object) -> NDArray[Any]:
    """As np.asarray(), but refuses masked elements, whose hidden values that would read."""
    if isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise ArgumentError(f"{name} has masked elements; fill them or leave them out")
    return np.asarray(values)


def _typed_column(name: str, values: object) -> NDArray[Any]:
    """Converts to int64, float64 or str, in cells of whole 8-byte words, as the extension reads."""
    array = plain_array(name, values)
    if array.dtype.kind in "OT":  # how pandas holds words
        array = np.array(array.tolist())
    if array.dtype.kind == "U":
        return array.astype(f"=U{2 * math.ceil(array.itemsize / 8)}", copy=False)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold only numbers or only words")
    return array.astype(np.int64 if np.can_cast(array.dtype, np.int64) else np.float64, copy=False)


def _on_first_read(compute: Callable[[Any, str], _Value], field: str) -> cached_property[_Value]:
    return cached_property(lambda predictions: compute(predictions, field))


class Predictions:
    """The fields of a `Prediction`, each as an array of the arguments' broadcast shape.

    `time_s` is computed at once, and each other field when it is first read.
    """

    def __init__(
        self,
        subject: _core.SystemBase | _core.GroupBase,
        tier_names: Sequence[str],
        arguments: Mapping[str, Any],
    ) -> None:
        columns = {k: _typed_column(k, v) for k, v in arguments.items() if is_column(k, v)}
        self.shape: tuple[int, ...] = np.broadcast_shapes(*(c.shape for c in columns.values()))
        self._subject = subject
        self._tier_names = tuple(tier_names)
        # Copies, since the caller may change the arguments before the last field is read.
        self._scalars = {k: copy(v) for k, v in arguments.items() if k not in columns}
        self._columns = {
            name: (cells.dtype.kind, np.broadcast_to(cells, self.shape).tobytes())
            for name, cells in columns.items()
        }
        self.time_s: Floats = self._numbers("time_s")

    def __repr__(self) -> str:
        return f"<Predictions time_s={self.time_s!r}>"

    def _numbers(self, field: str, tier: int = 0) -> Floats:
        rows = math.prod(self.shape)
        values = self._subject._predict_columns(self._scalars, self._columns, rows, field, tier)
        return np.frombuffer(values).reshape(self.shape)

    def _words(self, field: str, words: Sequence[str] = ()) -> Words:
        return np.array(words or _core.words(field))[self._numbers(field).astype(np.intp)]

    def _each_tier(self, field: str) -> dict[str, Floats]:
        return {name: self._numbers(field, tier) for tier, name in enumerate(self._tier_names)}

    low_s = _on_first_read(_numbers, "low_s")
    high_s = _on_first_read(_numbers, "high_s")
    latency_s = _on_first_read(_numbers, "latency_s")
    transfer_s = _on_first_read(_numbers, "transfer_s")
    algorithm_bandwidth_bytes_per_s = _on_first_read(_numbers, "algorithm_bandwidth_bytes_per_s")
    bus_bandwidth_bytes_per_s = _on_first_read(_numbers, "bus_bandwidth_bytes_per_s")
    algorithm = _on_first_read(_words, "algorithm")
    protocol = _on_first_read(_words, "protocol")
    kernel = _on_first_read(_words, "kernel")
    evidence = _on_first_read(_words, "evidence")
    tier_bytes = _on_first_read(_each_tier, "tier_bytes")
    tier_busy_s = _on_first_read(_each_tier, "tier_busy_s")

    @cached_property
    def limiting_tier(self) -> Words:
        """Empty for a group of one rank, whose tier is numbered -1."""
        return self._words("limiting_tier", (*self._tier_names, ""))
