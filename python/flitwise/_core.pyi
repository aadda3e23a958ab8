import os
from collections.abc import Mapping
from typing import Any, final, overload

from numpy.typing import ArrayLike
from typing_extensions import Self, Unpack

from .arrays import Predictions
from .keywords import Count
from .options import ArrayOptions, Named, Options, Size

version: str

@final
class Prediction:
    @property
    def time_s(self) -> float: ...
    @property
    def low_s(self) -> float: ...
    @property
    def high_s(self) -> float: ...
    @property
    def latency_s(self) -> float: ...
    @property
    def transfer_s(self) -> float: ...
    @property
    def algorithm_bandwidth_bytes_per_s(self) -> float: ...
    @property
    def bus_bandwidth_bytes_per_s(self) -> float: ...
    @property
    def algorithm(self) -> str: ...
    @property
    def protocol(self) -> str: ...
    @property
    def evidence(self) -> str: ...
    @property
    def kernel(self) -> str: ...
    @property
    def limiting_tier(self) -> str | None: ...
    @property
    def tier_bytes(self) -> dict[str, float]: ...
    @property
    def tier_busy_s(self) -> dict[str, float]: ...
    def as_dict(self) -> dict[str, Any]: ...

class SystemBase:
    @overload
    def predict(  # type: ignore[overload-overlap]
        self,
        op: Named,
        ranks: Count | None = None,
        bytes: Size | None = None,
        *,
        shard_bytes: Size | None = None,
        **options: Unpack[Options],
    ) -> Prediction: ...
    @overload
    def predict(
        self,
        op: ArrayLike,
        ranks: ArrayLike | None = None,
        bytes: ArrayLike | None = None,
        *,
        shard_bytes: ArrayLike | None = None,
        **options: Unpack[ArrayOptions],
    ) -> Predictions: ...
    @classmethod
    def _open(cls, name_or_path: str | os.PathLike[str], /) -> Self: ...
    @classmethod
    def _open_text(cls, text: str, /) -> Self: ...
    def _warnings(self, overrides_only: bool, /) -> list[str]: ...
    def _derive(self, settings: list[tuple[str, str]], /) -> Self: ...
    def _tiers(self) -> list[tuple[dict[str, Any], dict[str, Any]]]: ...
    def _parameters(self) -> list[dict[str, Any]]: ...
    def _parameter(self, name: str, /) -> dict[str, Any]: ...

class GroupBase:
    @classmethod
    def _prepare(
        cls,
        system: SystemBase,
        options: dict[str, Any],
        accelerators: bytes | None,
        traffic: bytes | None,
        /,
    ) -> Self: ...
    def _predict(self, bytes: object, shard_bytes: object, tokens: object, /) -> Prediction: ...
    def _candidates(
        self, bytes: object, shard_bytes: object, tokens: object, /
    ) -> list[dict[str, Any]]: ...
    def _nearest_evidence(self, bytes: object, shard_bytes: object, tokens: object, /) -> str: ...
    def _placement(self) -> dict[str, Any]: ...

def systems() -> list[str]: ...
def words(field: str, /) -> list[str]: ...
def keywords() -> dict[str, list[tuple[str, str, str, str | None]]]: ...
def predict_columns(
    subject: SystemBase | GroupBase,
    scalars: dict[str, Any],
    columns: Mapping[str, tuple[str, int, bytes]],
    field: str,
    tier: int,
    out: bytearray,
    /,
) -> None: ...

_Fields = dict[str, Any]

def transformer_open(path: str | os.PathLike[str], /) -> tuple[object, _Fields, list[str]]: ...
def transformer_open_text(json: bytes, /) -> tuple[object, _Fields, list[str]]: ...
def plan_search(
    system: SystemBase, transformer: object, job: _Fields, given: _Fields, runs: object, /
) -> tuple[object, int, int]: ...
def runs_add_step(
    system: SystemBase,
    transformer: object,
    job: _Fields,
    layout: _Fields,
    runs: object,
    step_s: float,
    /,
) -> None: ...
def plan_layout(
    plan: object, index: int, /
) -> tuple[_Fields, _Fields, _Fields, list[str], list[_Fields]]: ...
def plan_scaling_efficiency(plan: object, baseline: object, /) -> float: ...
def plan_upgrades(plan: object, /) -> list[_Fields]: ...

_Hints = tuple[str | None, ...]
_Settings = tuple[tuple[str, str], ...]

def read_timings(
    paths: tuple[bytes, ...], hints: _Hints, settings: tuple[()], run: None, /
) -> str: ...
def check(
    paths: tuple[bytes, ...],
    hints: _Hints,
    settings: _Settings,
    run: str | None,
    system: SystemBase = ...,
    /,
) -> str: ...
def runs_create() -> object: ...
def runs_add_serving(
    system: SystemBase,
    transformer: object,
    service: _Fields,
    deployment: _Fields,
    runs: object,
    ttft_s: float,
    tpot_s: float,
    tokens_per_s: float,
    /,
) -> None: ...
def serve_search(
    system: SystemBase, transformer: object, service: _Fields, given: _Fields, runs: object, /
) -> list[tuple[_Fields, _Fields, tuple[str, list[_Fields]], tuple[str | None, list[_Fields]]]]: ...
