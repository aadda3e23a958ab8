"""The ranked deployments of a model for inference."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _core
from .records import Collective
from .transformer import Transformer

_LAYOUT_KEYWORDS = tuple(name for name, *_ in _core.keywords()["deployment"])
_KEYWORDS = (
    *("gpus", "input_tokens", "output_tokens"),
    *(name for name, *_ in _core.keywords()["service"]),
    *_LAYOUT_KEYWORDS,
)
# The flags leave out the unit, and the keywords may too.
_FULL_NAMES = {
    "max_ttft": "max_ttft_s",
    "max_tpot": "max_tpot_s",
    "memory_limit": "memory_limit_bytes",
}


@dataclass(frozen=True, kw_only=True)
class Deployment:
    """How a model is served, and what that gives. Dicts are by dimension, such as "tp".

    Times are means, and rates are of output tokens. With shared pools, `prefill_tp` is 0.
    """

    tp: int
    pp: int
    ep: int
    attention_dp: bool
    replicas: int
    pools: str
    prefill_tp: int
    prefill_pp: int
    prefill_ep: int
    prefill_attention_dp: bool
    prefill_replicas: int

    concurrency: int
    ttft_s: float
    tpot_s: float
    low_tpot_s: float
    high_tpot_s: float
    evidence: str
    tokens_per_s: float
    tokens_per_s_per_gpu: float
    million_tokens_cost: float
    running: float
    decode_s: float
    interruption_s: float
    traffic_s: dict[str, float]
    sent_bytes: dict[str, float]
    transfer_bytes: float
    transfer_s: float
    balanced_ratio: float
    max_requests: int
    weights_bytes: float
    buffers_bytes: float
    cache_bytes: float
    request_bytes: float
    excess_bytes: float
    fits: bool
    target_miss: float
    tied: bool
    idle_gpus: int
    broken_rule: str | None

    command: str
    prefill_command: str | None
    collectives: tuple[Collective, ...] = field(repr=False)
    prefill_collectives: tuple[Collective, ...] = field(repr=False)


def _split(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords of the service, and those of the deployment."""
    service: dict[str, Any] = {}
    layout: dict[str, Any] = {}
    for given, value in options.items():
        name = _FULL_NAMES.get(given, given)
        if name not in _KEYWORDS:
            raise TypeError(f"unknown argument {name!r}; choose from {', '.join(_KEYWORDS)}")
        (layout if name in _LAYOUT_KEYWORDS else service)[name] = value
    return service, layout


def rank_deployments(
    system: _core.SystemBase,
    model: Transformer,
    options: Mapping[str, Any],
    measured: Iterable[Mapping[str, Any]],
) -> list[Deployment]:
    service, given = _split(options)
    runs = _core.runs_create()
    for run in map(dict, measured):
        ttft_s, tpot_s = ((run.pop(name, 0) or 0) / 1e3 for name in ("ttft_ms", "tpot_ms"))
        rate = run.pop("output_tokens_per_s", 0) or 0
        own, layout = _split(run)
        _core.runs_add_serving(
            system, model._handle, service | own, layout, runs, ttft_s, tpot_s, rate
        )
    deployments = []
    for layout, serving, decode, prefill in _core.serve_search(
        system, model._handle, service, given, runs
    ):
        for name in ("attention_dp", "prefill_attention_dp"):
            layout[name] = layout[name] == "on"
        deployments.append(
            Deployment(
                **layout,
                **serving,
                command=decode[0],
                prefill_command=prefill[0],
                collectives=tuple(Collective(**call) for call in decode[1]),
                prefill_collectives=tuple(Collective(**call) for call in prefill[1]),
            )
        )
    return deployments
