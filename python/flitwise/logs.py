"""Timings from benchmark logs, and whether they are normal."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar
from warnings import warn

from . import _core
from .errors import InputError, InputWarning, NotFoundError
from .options import Count, Options, Overrides, settings_of
from .system import System

Path = str | os.PathLike[str]
_Record = TypeVar("_Record", "Timing", "Cause", "Curve")


@dataclass(frozen=True, kw_only=True)
class Timing:
    """A row of measurement CSV, with None for an empty cell.

    `options` holds every cell that is a keyword of `System.predict()`, other than op, ranks and
    bytes.
    """

    run: str | None = None
    system: str | None = None
    op: str
    ranks: int
    nodes: int | None = None
    algorithm: str | None = None
    bytes: int
    time_us: float
    layer: str | None = None
    mode: str | None = None
    memory: str | None = None
    spread: float | None = None
    protocol: str | None = None
    datatype: str | None = None
    options: Options = field(hash=False)

    @property
    def time_s(self) -> float:
        return self.time_us / 1e6


@dataclass(frozen=True, kw_only=True)
class Cause:
    """A fault that would explain the timings. `look_at` says what to try next."""

    cause: str
    title: str
    detail: str
    error_left_fraction: float | None
    look_at: str


@dataclass(frozen=True, kw_only=True)
class Curve:
    """One operation on one group, over its sizes. A slowdown is measured over expected time."""

    run: str | None
    curve: str
    timings: int
    verdict: str
    slowdown: float | None
    small_slowdown: float | None
    large_slowdown: float | None
    top_slowdown: float | None
    line: int | None = None
    largest_bytes: int | None = None
    bus_bandwidth_bytes_per_s: float | None = None
    expected_bus_bandwidth_bytes_per_s: float | None = None


@dataclass(frozen=True, kw_only=True)
class Check:
    """What `calibrate check --format json` gives. The likeliest cause comes first."""

    verdict: str
    headline: str
    system: str
    causes: tuple[Cause, ...]
    curves: tuple[Curve, ...]
    found: tuple[str, ...]
    assumed: tuple[str, ...]

    def __str__(self) -> str:
        return self.headline


def read_timings(
    paths: Path | Iterable[Path],
    *,
    op: str | None = None,
    ranks: Count | None = None,
    nodes: Count | None = None,
) -> list[Timing]:
    """The rows that `calibrate import` gives for a file, a folder, or several.

    `op`, `ranks` and `nodes` are for logs that do not show them.
    """
    return list(map(_timing, _result(_core.read_logs(_encoded(paths), _hints(op, ranks, nodes)))))


def check(
    paths: Path | Iterable[Path],
    system: System | Path | None = None,
    *,
    overrides: Overrides | None = None,
    run: str | None = None,
    op: str | None = None,
    ranks: Count | None = None,
    nodes: Count | None = None,
) -> Check:
    """Says whether the timings are normal, as `calibrate check` does.

    Without `system`, it is worked out from the files. `overrides` are those of `--set`.
    """
    given = () if system is None else (system if isinstance(system, System) else System(system),)
    arguments = _encoded(paths), _hints(op, ranks, nodes), settings_of(overrides or {}), run
    result = _result(_core.read_logs(*arguments, *given))
    return Check(
        verdict=result["verdict"],
        headline=result["headline"],
        system=result["system"],
        causes=tuple(_record(Cause, row) for row in result["causes"]),
        curves=tuple(_record(Curve, row) for row in result["curves"]),
        found=tuple(result["found"]),
        assumed=tuple(result["assumed"]),
    )


def _encoded(paths: Path | Iterable[Path]) -> tuple[bytes, ...]:
    names = [os.fsdecode(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    for name in names:
        if not os.path.exists(name):
            raise NotFoundError(f"{name}: No such file or directory")
    # To the commands, "-" is standard input.
    return tuple(os.fsencode("./-" if name == "-" else name) for name in names)


def _hints(*values: object) -> tuple[str | None, ...]:
    return tuple(None if value is None else str(value) for value in values)


def _result(reply_json: str) -> Any:
    reply = json.loads(reply_json)
    for message in reply["warnings"]:
        warn(message, InputWarning, stacklevel=3)
    if reply["errors"]:
        raise InputError("\n".join(reply["errors"]))
    return reply["result"]


def _record(kind: type[_Record], row: Mapping[str, Any]) -> _Record:
    return kind(**{each.name: row[each.name] for each in fields(kind) if each.name in row})


def _timing(row: dict[str, Any]) -> Timing:
    if "slice" in row:
        row["slice"] = tuple(map(int, row["slice"].split("x")))
    if "twisted" in row:
        row["twisted"] = True
    options = {name: value for name, value in row.items() if name in Options.__annotations__}
    return _record(Timing, {**row, "time_us": float(row["time_us"]), "options": options})
