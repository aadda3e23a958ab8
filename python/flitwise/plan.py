"""The ranked layouts of a training job."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, overload

from . import _core
from .records import Collective, Layout, Upgrade
from .transformer import Transformer

_JOB_KEYWORDS = ("gpus", "global_batch", "seq", *(name for name, *_ in _core.keywords()["job"]))
_LAYOUT_KEYWORDS = tuple(name for name, *_ in _core.keywords()["layout"])
_KEYWORDS = _JOB_KEYWORDS + _LAYOUT_KEYWORDS


def _split(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    job: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for name, value in options.items():
        if name not in _KEYWORDS:
            raise TypeError(f"unknown argument {name!r}; choose from {', '.join(_KEYWORDS)}")
        (given if name in _LAYOUT_KEYWORDS else job)[name] = value
    return job, given


class Plan(Sequence[Layout]):
    """Made by `System.plan()`: the layouts that fit in memory, quickest first.

    If none fits, it holds the closest. `searched` counts the layouts that were considered.
    """

    def __init__(
        self, system: _core.SystemBase, model: Transformer, options: Mapping[str, Any]
    ) -> None:
        job, given = _split({name: value for name, value in options.items() if name != "measured"})
        measured = [dict(run) for run in options.get("measured") or ()]
        runs = _core.runs_create()
        for run in map(dict, measured):
            step_s = run.pop("step_s", 0)
            own, layout = _split(run)
            _core.runs_add_step(system, model._handle, job | own, given | layout, runs, step_s)
        if given.get("schedule") is None:
            given["schedule"] = "supported"
        self._handle, self._count, self.searched = _core.plan_search(
            system, model._handle, job, given, runs
        )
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
        layout, step, texts, notes, calls = _core.plan_layout(
            self._handle, range(self._count)[index]
        )
        layout["zero"] = int(layout["zero"])
        for name in ("sequence_parallel", "ep_overlap"):
            layout[name] = layout[name] == "on"
        return Layout(
            **layout,
            **step,
            **texts,
            notes=tuple(notes),
            collectives=tuple(Collective(**call) for call in calls),
        )

    def scaling_efficiency(self, baseline: Plan) -> float:
        """The best layout's tokens a second for each GPU, over those of another plan's best.

        It is NaN if either does not fit.
        """
        return _core.plan_scaling_efficiency(self._handle, baseline._handle)

    def upgrades(self) -> list[Upgrade]:
        """What each better link would give, the greatest saving first. Each costs a search."""
        upgrades = [Upgrade(**fields) for fields in _core.plan_upgrades(self._handle)]
        return sorted(upgrades, key=lambda upgrade: upgrade.saving, reverse=True)

    def __repr__(self) -> str:
        return f"<Plan of {self._count} layouts, first {self[0]!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, self._arguments
