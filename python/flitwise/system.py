"""A system, and the questions that it answers."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload
from warnings import warn

from numpy.typing import ArrayLike

from . import _core
from .arrays import Predictions, is_column
from .errors import UnusedKeyWarning
from .group import Group, slowest_group
from .meshes import plain_query
from .options import (
    Count,
    MeasuredRuns,
    Named,
    Options,
    Overrides,
    PlanOptions,
    ServeOptions,
    settings_of,
)
from .plan import Plan, list_runs, rank_deployments
from .records import Deployment, Link, Parameter, Tier
from .transformer import Config, Transformer

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

# A pickle repeats every stock key, whether or not this system reads it.
_PICKLE_START = '{\n"format": 1,\n'


class System(_core.SystemBase):
    """A cluster: a stock name, a name on FLITWISE_PATH, or the path of a YAML file.

    `overrides` are as for `derive()`. A system is immutable, and threads may share it. Its pickle
    holds all of it, so a worker needs none of its files.
    """

    def __new__(
        cls, name_or_path: str | os.PathLike[str], overrides: Overrides | None = None
    ) -> Self:
        if isinstance(name_or_path, os.PathLike):
            # Path("./ours") drops the slash that tells a path from a name.
            name_or_path = os.path.join(os.curdir, name_or_path)
        system = cls._open(os.fsencode(name_or_path))
        if overrides:
            system = system._derive(settings_of(overrides))
        _warn(system.warnings)
        return system

    @classmethod
    def from_yaml(cls, text: str) -> Self:
        """Opens a system from the text of a system file."""
        system = cls._open(yaml=text)
        if text[: len(_PICKLE_START)] != _PICKLE_START:  # startswith() would refuse bytes
            _warn(system.warnings)
        return system

    def derive(self, overrides: Overrides) -> Self:
        """A new system with some parameters changed, as by `--set`.

        Rates and times need their unit: `{"network.link.rate": "800 Gb/s", "network.nics": 4}`.
        """
        derived = self._derive(settings_of(overrides))
        _warn(derived._warnings(True))
        return derived

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """A line for each key, in its files or overrides, that changes nothing, with the reason."""
        return tuple(self._warnings(False))

    @property
    def name(self) -> str:
        return self.parameter("name").text

    @cached_property
    def tiers(self) -> tuple[Tier, ...]:
        """The levels of the interconnect, innermost first."""
        return tuple(Tier(**tier, link=Link(**link)) for tier, link in self._tiers())

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {fields["name"]: Parameter(**fields) for fields in self._parameters()}

    def parameter(self, name: str) -> Parameter:
        """Finds a parameter by a name that `derive()` would take."""
        return Parameter(**self._parameter(name))

    def group(
        self,
        op: Named,
        ranks: Count | None = None,
        *,
        traffic: ArrayLike | None = None,
        **options: Unpack[Options],
    ) -> Group:
        """Prepares a query that has no size yet.

        `accelerators`, or `rank_list`, has the group's members, numbered host by host. `traffic`
        is an all-to-all's matrix of weights, a row for each sender. Either implies `ranks`.
        """
        query, rank_lists = plain_query({"op": op, "ranks": ranks, **options})
        return slowest_group(self, query, rank_lists, traffic)

    @overload
    def plan(
        self,
        model: Transformer | Config,
        *,
        gpus: Count,
        global_batch: Count,
        seq: Count,
        measured: MeasuredRuns = (),
        **options: Unpack[PlanOptions],
    ) -> Plan: ...

    @overload
    def plan(
        self,
        model: Transformer | Config,
        *,
        gpus: list[int] | tuple[int, ...],
        global_batch: Count,
        seq: Count,
        measured: MeasuredRuns = (),
        **options: Unpack[PlanOptions],
    ) -> list[Plan]: ...

    def plan(
        self,
        model: Transformer | Config,
        *,
        gpus: Count | list[int] | tuple[int, ...],
        global_batch: Count,
        seq: Count,
        measured: MeasuredRuns = (),
        **options: Unpack[PlanOptions],
    ) -> Plan | list[Plan]:
        """Ranks the layouts of a training job. The options are the flags of `flitwise plan`.

        For a list of GPU counts it returns a plan for each. Each of `measured` is a run of this
        model on this system: its `step_s`, its layout, and whatever else differs from this job.
        """
        transformer = model if isinstance(model, Transformer) else Transformer(model)
        job = {"global_batch": global_batch, "seq": seq, "measured": list_runs(measured), **options}
        if isinstance(gpus, list | tuple):
            return [Plan(self, transformer, {"gpus": count, **job}) for count in gpus]
        return Plan(self, transformer, {"gpus": gpus, **job})

    def serve(
        self,
        model: Transformer | Config,
        *,
        gpus: Count,
        input_tokens: Count,
        output_tokens: Count,
        measured: MeasuredRuns = (),
        **options: Unpack[ServeOptions],
    ) -> list[Deployment]:
        """Ranks the ways to serve a model. The options are the flags of `flitwise serve`.

        Each of `measured` is a run of this model on this system: its layout, whatever else differs
        from this call, and any of `ttft_ms`, `tpot_ms` and `output_tokens_per_s`.
        """
        transformer = model if isinstance(model, Transformer) else Transformer(model)
        service = {"gpus": gpus, "input_tokens": input_tokens, "output_tokens": output_tokens}
        return rank_deployments(self, transformer, {**service, **options}, list_runs(measured))

    def _predict_in_python(
        self, values: list[Any], names: tuple[str, ...] | None
    ) -> _core.Prediction | Predictions:
        """What predict() does with arrays, lists of ranks, and other packages' objects."""
        names = ("op", "ranks", "bytes")[: len(values) - len(names or ())] + (names or ())
        if len(set(names)) < len(names):
            raise TypeError(f"{max(names, key=names.count)} is given twice")
        query, rank_lists = plain_query(dict(zip(names, values, strict=True)))
        if not rank_lists and any(is_column(*item) for item in query.items()):
            return Predictions(self, [tier.name for tier in self.tiers], query)
        if not rank_lists:
            return self._predict_plain(query)
        size = {name: query.pop(name, None) for name in ("bytes", "shard_bytes", "tokens")}
        group = slowest_group(self, query, rank_lists)
        answer: _core.Prediction | Predictions = group.predict(**size)
        return answer

    def __repr__(self) -> str:
        return f"<System {self.name!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        subclass_state = {k: v for k, v in vars(self).items() if k not in vars(System)}
        return type(self).from_yaml, (self._whole_file,), subclass_state

    @cached_property
    def _whole_file(self) -> str:
        """The whole system as a file with no `extends`, in JSON, which is also valid YAML."""
        entries = {
            name: _entry(parameter)
            for name, parameter in self.parameters.items()
            if parameter.origin != "default" or _is_only_record_of_rate(self, parameter)
        }
        return json.dumps({"format": 1, **entries}, ensure_ascii=False, indent=0)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warn(message, UnusedKeyWarning, stacklevel=3)


def _is_only_record_of_rate(system: System, parameter: Parameter) -> bool:
    """Setting a link's rate and then its lanes leaves the rate only in its default `signalling`."""
    link, _, key = parameter.name.rpartition(".")
    return key == "signalling" and system.parameter(f"{link}.rate").origin == "default"


def _entry(parameter: Parameter) -> dict[str, str]:
    has_text = parameter.origin != "default"
    entry = {"value": parameter.text if has_text else f"{parameter.value!r} {parameter.unit}"}
    if parameter.standing != "given":
        entry["standing"] = parameter.standing
    if parameter.source:
        entry["source"] = parameter.source
    return entry
