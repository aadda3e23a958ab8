"""Plain copies of the library's structs. flitwise/model.h documents each field.

The build reads this file, and has the extension fill each field from the member of that name.
"""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Link:
    """A link's rate and packet format."""

    name: str
    line_rate_bytes_per_s: float
    latency_s: float
    max_payload_bytes: float
    header_bytes: float
    flit_bytes: float
    fixed_efficiency: float


@dataclass(frozen=True, kw_only=True)
class Tier:
    """One level of a system's interconnect."""

    name: str
    topology: str
    accelerators: int
    links_per_accelerator: float
    link: Link


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """A setting of a system. `value` is in `unit`, and NaN for a name, a word or a list."""

    name: str
    help: str
    text: str
    value: float
    unit: str
    standing: str
    source: str
    origin: str


@dataclass(frozen=True, kw_only=True)
class Placement:
    """Where a group's ranks ended up."""

    nodes: int
    ranks_per_node: int
    domains: int
    siblings: int
    slice: tuple[int, ...]
    wrapped_axes: str


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One algorithm with one protocol: its time in parts, or the `refusal` that rules it out."""

    algorithm: str
    protocol: str
    refusal: str | None
    chosen: bool
    time_s: float
    launch_s: float
    steps_s: float
    wire_s: float
    kernel_s: float
    ramp_s: float
    correction_s: float
    limiting_tier: str | None
    links: float
    line_rate_bytes_per_s: float
    packet_efficiency: float
    path_efficiency: float
    protocol_efficiency: float
    algorithm_efficiency: float
    sharing: float
    attained_rate_bytes_per_s: float
    traffic_factor: float
    lacks_ring: bool = False
    uses_via: bool = False
    kernel: str = "library"


@dataclass(frozen=True, kw_only=True)
class Shape:
    """A language model's sizes."""

    model_type: str
    parameters: int
    active_parameters: int
    layers: int
    expert_layers: int
    hidden_size: int
    heads: int
    kv_heads: int
    vocabulary: int
    experts: int
    experts_per_token: int
    gated_mlp: bool
    latent_attention: bool
    tied_embeddings: bool


@dataclass(frozen=True, kw_only=True)
class Collective:
    """One kind of call that a rank makes during a step."""

    purpose: str
    dimension: str
    op: str
    algorithm: str
    ranks: int
    stride: int
    tier_name: str
    bytes: int
    count: int
    time_s: float
    total_s: float
    exposed_s: float


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How a job is spread, and the step that it gives. Dicts are by dimension, such as "tp"."""

    tp: int
    pp: int
    vp: int
    cp: int
    ep: int
    dp: int
    micro_batch: int
    zero: int
    recompute: str
    sequence_parallel: bool
    cp_exchange: str
    dispatch: str
    schedule: str
    etp: int = 1
    replicas: int = 1
    ep_overlap: bool = False
    recompute_layers: int = 0

    step_s: float
    low_step_s: float = 0.0
    high_step_s: float = 0.0
    evidence: str = "specification"
    compute_correction: float = 1.0
    host_correction: float = 1.0
    traffic_correction: dict[str, float] = field(default_factory=dict)
    expected_error: float
    tokens_per_s: float
    mfu: float
    micro_batches: int
    compute_s: float
    optimizer_s: float
    host_s: float
    bubble_s: float
    exposed_s: dict[str, float]
    traffic_s: dict[str, float]
    sent_bytes: dict[str, float]
    memory_bytes: float
    weights_bytes: float
    gradients_bytes: float
    optimizer_bytes: float
    activations_bytes: float
    memory_limit_bytes: float
    excess_bytes: float
    low_memory_bytes: float = 0.0
    high_memory_bytes: float = 0.0
    tight: bool = False
    train_days: float = 0.0
    train_cost: float = 0.0
    domains: int = 0
    idle_gpus: int = 0
    fits: bool
    tied: bool

    megatron_flags: str
    settings: str = ""
    environment: str = ""
    notes: tuple[str, ...]
    collectives: tuple[Collective, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Upgrade:
    """What one better link would give. `saving` is a share of the best layout's step."""

    name: str
    change: str
    step_s: float
    saving: float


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
