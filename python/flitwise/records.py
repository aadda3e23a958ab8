"""Plain copies of the library's structs. flitwise/model.h documents each field."""

from dataclasses import dataclass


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
