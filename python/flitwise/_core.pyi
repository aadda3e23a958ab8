from typing import Any, Final, final, overload

from numpy.typing import ArrayLike
from typing_extensions import Self, Unpack

from .arrays import Predictions
from .options import ArrayOptions, Count, Named, Options, Size

version: str

_Fields = dict[str, Any]
_Settings = tuple[tuple[str, str], ...]

@final
class Prediction:
    time_s: Final[float]
    low_s: Final[float]
    high_s: Final[float]
    latency_s: Final[float]
    transfer_s: Final[float]
    algorithm_bandwidth_bytes_per_s: Final[float]
    bus_bandwidth_bytes_per_s: Final[float]
    algorithm: Final[str]
    protocol: Final[str]
    evidence: Final[str]
    kernel: Final[str]
    limiting_tier: Final[str | None]
    tier_bytes: Final[dict[str, float]]
    tier_busy_s: Final[dict[str, float]]
    def as_dict(self) -> dict[str, Any]: ...

class _Predictor:
    def _predict_columns(
        self, scalars: _Fields, columns: _Fields, rows: int, field: str, tier: int, /
    ) -> bytearray: ...

class SystemBase(_Predictor):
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
    def _predict_plain(self, query: _Fields, /) -> Prediction: ...
    @classmethod
    def _open(cls, name_or_path: bytes = ..., yaml: str = ...) -> Self: ...
    def _warnings(self, overrides_only: bool, /) -> list[str]: ...
    def _derive(self, settings: _Settings, /) -> Self: ...
    def _tiers(self) -> list[tuple[_Fields, _Fields]]: ...
    def _parameters(self) -> list[_Fields]: ...
    def _parameter(self, name: str, /) -> _Fields: ...

class GroupBase(_Predictor):
    @classmethod
    def _prepare(
        cls, system: SystemBase, query: _Fields, members: bytes | None, traffic: bytes | None, /
    ) -> Self: ...
    @overload
    def predict(
        self,
        bytes: Size | None = None,
        *,
        shard_bytes: Size | None = None,
        tokens: Count | None = None,
    ) -> Prediction: ...
    @overload
    def predict(
        self,
        bytes: ArrayLike | None = None,
        *,
        shard_bytes: ArrayLike | None = None,
        tokens: ArrayLike | None = None,
    ) -> Predictions: ...
    def nearest_evidence(
        self,
        bytes: Size | None = None,
        *,
        shard_bytes: Size | None = None,
        tokens: Count | None = None,
    ) -> str: ...
    def _candidates(
        self, bytes: object, *, shard_bytes: object, tokens: object
    ) -> list[_Fields]: ...
    def _placement(self) -> _Fields: ...

def systems() -> list[str]: ...
def words(field: str, /) -> list[str]: ...
def read_logs(
    paths: tuple[bytes, ...],
    hints: tuple[str | None, ...],
    overrides: _Settings = ...,
    run: str | None = ...,
    system: SystemBase = ...,
    /,
) -> str: ...
def open_transformer(path: bytes = ..., json: bytes = ...) -> tuple[object, _Fields, list[str]]: ...
def create_runs() -> object: ...
def add_step(
    system: SystemBase, model: object, runs: object, run: _Fields, step_s: float, /
) -> None: ...
def search_layouts(
    system: SystemBase, model: object, runs: object, job: _Fields, /
) -> tuple[object, int, int]: ...
def describe_layout(
    plan: object, index: int, /
) -> tuple[_Fields, _Fields, _Fields, list[str], list[_Fields]]: ...
def list_upgrades(plan: object, /) -> list[_Fields]: ...
def scaling_efficiency(plan: object, baseline: object, /) -> float: ...
def add_serving(
    system: SystemBase, model: object, runs: object, run: _Fields, /, *measured: float
) -> None: ...
def search_deployments(
    system: SystemBase, model: object, runs: object, service: _Fields, /
) -> list[tuple[_Fields, _Fields, tuple[str, list[_Fields]], tuple[str | None, list[_Fields]]]]: ...
