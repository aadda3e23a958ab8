"""The ranked layouts of a training job, and the ranked deployments of a model for inference."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, overload

from . import _core
from .options import GivenDeployment, MeasuredRuns, PlanOptions, ServeOptions
from .records import Collective, Deployment, Layout, Upgrade
from .transformer import Transformer

_PLAN_KEYWORDS = ["gpus", "global_batch", "seq", *PlanOptions.__annotations__]
_SERVE_KEYWORDS = ["gpus", "input_tokens", "output_tokens", *ServeOptions.__annotations__]
# These flags leave out their field's unit, and a keyword may too.
_UNITS = {"max_ttft": "_s", "max_tpot": "_s", "memory_limit": "_bytes"}


def _fields(options: Mapping[str, Any], keywords: list[str]) -> dict[str, Any]:
    """The options under the names of the library's fields."""
    for name in options:
        if name not in keywords:
            raise TypeError(f"unknown argument {name!r}; choose from {', '.join(keywords)}")
    return {name + _UNITS.get(name, ""): value for name, value in options.items()}


def list_runs(measured: MeasuredRuns) -> MeasuredRuns:
    """Refuses a path or a single run, which list() would split into letters or keys."""
    if isinstance(measured, str | PathLike | Mapping):
        raise TypeError("measured must be a list with a dict for each run")
    return list(measured)


def _collectives(calls: list[dict[str, Any]]) -> tuple[Collective, ...]:
    return tuple(Collective(**call) for call in calls)


class Plan(Sequence[Layout]):
    """Made by `System.plan()`: the layouts that fit in memory, quickest first.

    If none fits, it holds the closest. `searched` counts the layouts that were considered.
    """

    def __init__(
        self, system: _core.SystemBase, model: Transformer, options: Mapping[str, Any]
    ) -> None:
        job = _fields({k: v for k, v in options.items() if k != "measured"}, _PLAN_KEYWORDS)
        measured = [dict(run) for run in options.get("measured") or ()]
        self._runs = runs = _core.create_runs()
        for run in map(dict, measured):
            step_s = run.pop("step_s", 0)
            _core.add_step(system, model._handle, runs, job | _fields(run, _PLAN_KEYWORDS), step_s)
        if job.get("schedule") is None:
            job["schedule"] = "supported"
        found = _core.search_layouts(system, model._handle, runs, job)
        self._handle, self._count, self.searched = found
        # The library's plan points into the system, the model and the runs, so this holds them.
        self._arguments = (system, model, {**options, "measured": measured})
        self.model = model

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> Layout: ...

    @overload
    def __getitem__(self, index: slice) -> list[Layout]: ...

    def __getitem__(self, index: int | slice) -> Layout | list[Layout]:
        if isinstance(index, slice):
            return [self[position] for position in range(self._count)[index]]
        position = range(self._count)[index]
        layout, step, texts, notes, calls = _core.describe_layout(self._handle, position)
        return Layout(
            **layout, **step, **texts, notes=tuple(notes), collectives=_collectives(calls)
        )

    def scaling_efficiency(self, baseline: Plan) -> float:
        """The best layout's tokens a second for each GPU, over those of another plan's best.

        It is NaN if either does not fit.
        """
        return _core.scaling_efficiency(self._handle, baseline._handle)

    def upgrades(self) -> list[Upgrade]:
        """What each better link would give, the greatest saving first. Each costs a search."""
        upgrades = [Upgrade(**fields) for fields in _core.list_upgrades(self._handle)]
        return sorted(upgrades, key=lambda upgrade: upgrade.saving, reverse=True)

    def __repr__(self) -> str:
        return f"<Plan of {self._count} layouts, first {self[0]!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, self._arguments


def rank_deployments(
    system: _core.SystemBase, model: Transformer, options: Mapping[str, Any], measured: MeasuredRuns
) -> list[Deployment]:
    asked = _fields(options, _SERVE_KEYWORDS)
    service = {k: v for k, v in asked.items() if k not in GivenDeployment.__annotations__}
    runs = _core.create_runs()
    for run in map(dict, measured):
        times_s = [(run.pop(name, 0) or 0) / 1e3 for name in ("ttft_ms", "tpot_ms")]
        tokens_per_s = run.pop("output_tokens_per_s", 0) or 0
        fields = service | _fields(run, _SERVE_KEYWORDS)
        _core.add_serving(system, model._handle, runs, fields, *times_s, tokens_per_s)
    found = _core.search_deployments(system, model._handle, runs, asked)
    return [
        Deployment(
            **layout,
            **serving,
            command=decode[0],
            prefill_command=prefill[0],
            collectives=_collectives(decode[1]),
            prefill_collectives=_collectives(prefill[1]),
        )
        for layout, serving, decode, prefill in found
    ]
