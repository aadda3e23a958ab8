"""The optional keywords of a query and of a plan. None stands for the default.

scripts/write_keywords.py writes this file from lib/fields.h.
"""

from collections.abc import Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

Count = int | np.integer[Any]


class QueryKeywords(TypedDict, total=False):
    nodes: Count | None  # hosts or torus slices to spread over (the fewest)
    algorithm: str | None  # force an algorithm (the cheapest)
    protocol: str | None  # force a protocol (the cheapest)
    datatype: object | None  # the data type (bf16)
    launch: str | None  # how the call is started (eager)
    max_channels: Count | None  # a cap on the library's channels or a kernel's SMs (none)
    ranks_per_domain: Count | None  # most ranks in one scale-up domain (as many as fit)
    stride: Count | None  # the group is accelerators 0, N, 2N, ... (spread evenly)
    siblings: Count | None  # groups like this that run at once (the stride)
    source: Count | None  # the sender of a p2p (the first rank)
    destination: Count | None  # its receiver; give both or neither (the last rank)
    slice: Sequence[int] | None  # the shape of a torus slice (the most compact)
    axes: str | None  # the slice's axes that the group spans, such as xy (all)
    twisted: bool | None  # the slice is a twisted torus
    skew: float | None  # alltoall, dispatch, combine: the busiest rank's traffic over the mean (1)
    copies_per_token: Count | None  # fan_out: the router's top-k (1)
    domains_per_token: Count | None  # fan_out: most domains that a token goes to (any)
    kernel: str | None  # the code that runs it (library)
    tokens: Count | None  # dispatch, combine: tokens that a rank sends, in place of bytes
    hidden: Count | None  # dispatch, combine: elements in a token
    experts: Count | None  # dispatch, combine: experts over all the ranks
    top_k: Count | None  # dispatch, combine: experts for each token
    max_nodes: Count | None  # dispatch, combine: most nodes that a token goes to (any)


class ArrayQueryKeywords(TypedDict, total=False):
    nodes: ArrayLike | None
    algorithm: ArrayLike | None
    protocol: ArrayLike | None
    datatype: ArrayLike | None
    launch: ArrayLike | None
    max_channels: ArrayLike | None
    ranks_per_domain: ArrayLike | None
    stride: ArrayLike | None
    siblings: ArrayLike | None
    source: ArrayLike | None
    destination: ArrayLike | None
    slice: Sequence[int] | None
    axes: ArrayLike | None
    twisted: ArrayLike | None
    skew: ArrayLike | None
    copies_per_token: ArrayLike | None
    domains_per_token: ArrayLike | None
    kernel: ArrayLike | None
    tokens: ArrayLike | None
    hidden: ArrayLike | None
    experts: ArrayLike | None
    top_k: ArrayLike | None
    max_nodes: ArrayLike | None


class JobOptions(TypedDict, total=False):
    workload: str | None  # what the job does (training)
    precision: str | None  # the precision of the GEMMs (bf16)
    attention: str | None  # the attention kernel (flash)
    overlap: bool | str | None  # hide TP, DP and PP traffic behind compute (on)
    fp8_dispatch: bool | str | None  # send tokens to experts in FP8 (off)
    imbalance: float | None  # the busiest EP rank's tokens over the mean (a random router's)
    order: str | None  # the dimensions, innermost first (tp-cp-ep-dp-pp)
    memory_limit_bytes: float | None  # what a rank may allocate (the accelerator's usable memory)
    framework: str | None  # the training framework (megatron; maxtext on TPUs)
    recipe: str | None  # how FP8 or FP4 values are scaled (tensorwise with fp8)
    routing: str | None  # a random router, or the model's own (balanced)
    capacity: float | None  # an expert's tokens are cut or padded to this times the mean (dropless)
    mtp: Count | None  # multi-token prediction layers (0)
    graphs: str | None  # what CUDA graphs replay (none)
    optimizer_state: str | None  # bf16 keeps no FP32 copy of the weights (fp32)
    gradients: str | None  # the type in which gradients are reduced (fp32; bf16 with FSDP)
    train_tokens: Count | None  # tokens in the whole run, such as 15T, to give its days (none)
    price: float | None  # of a GPU-hour, to give the run's cost (none)


class GivenLayout(TypedDict, total=False):
    tp: Count | None  # tensor parallel degree (searched)
    pp: Count | None  # pipeline parallel degree (searched)
    vp: Count | None  # virtual stages on each pipeline rank (searched)
    cp: Count | None  # context parallel degree (searched)
    ep: Count | None  # expert parallel degree (searched)
    dp: Count | None  # data parallel degree (gpus / (tp x cp x pp))
    # 0 replicated, 1 distributed optimiser, 2 gradients too, 3 FSDP (searched)
    zero: Count | str | None
    micro_batch: Count | None  # sequences in a micro-batch (searched)
    recompute: str | None  # the activations to recompute (searched)
    sequence_parallel: bool | str | None  # sequence parallelism (on where tp is above 1)
    cp_exchange: str | None  # how context ranks share keys and values (the quicker)
    dispatch: str | None  # fan_out is DeepEP-style (the quicker, with overlap)
    schedule: str | None  # the pipeline schedule (the framework's are searched)
    etp: Count | None  # tensor parallel degree of the experts (searched, else 1)
    replicas: Count | None  # hybrid sharding: copies of the sharded state (searched, else 1)
    # hide expert traffic behind another micro-batch (searched, else off)
    ep_overlap: bool | str | None
    # with --recompute full, the layers of each chunk to recompute (searched, else all)
    recompute_layers: Count | None


class ServiceOptions(TypedDict, total=False):
    # requests in flight, over all replicas (the most that meet the targets)
    concurrency: Count | None
    engine: str | None  # the inference engine (vllm)
    weights: str | None  # the format of the weights (the checkpoint's)
    kv_cache: str | None  # the format of the KV cache (bf16)
    max_ttft_s: float | str | None  # target for the mean time to the first token, such as 2s (none)
    max_tpot_s: float | str | None  # target for the mean time per output token, such as 50ms (none)
    price: float | None  # the price of one accelerator for an hour (none)
    requests_per_client: Count | None  # all clients start at once, and each sends this many (10)
    memory_limit_bytes: float | None  # what a rank may allocate (the engine's share)


class GivenDeployment(TypedDict, total=False):
    tp: Count | None  # accelerators in a pipeline stage (searched)
    pp: Count | None  # pipeline parallel degree (searched)
    ep: Count | None  # sets of the tp ranks that the experts are dealt to (searched)
    # the tp ranks split attention by request, not by head (searched)
    attention_dp: bool | str | None
    replicas: Count | None  # copies of the model, each on tp x pp accelerators (as many as fit)
    pools: str | None  # whether prefill has replicas of its own (shared)
    prefill_tp: Count | None  # tp of a separate prefill pool (searched)
    prefill_pp: Count | None  # its pp (searched)
    prefill_ep: Count | None  # its ep (searched)
    prefill_attention_dp: bool | str | None  # its attention-dp (searched)
    prefill_replicas: Count | None  # its replicas (searched)
