"""The time of collective communication on GPU, TPU and NPU clusters.

    flitwise.System("dgx-h100").predict("all_reduce", ranks=64, bytes=1 << 30).time_s

Units are seconds, bytes and one-way bytes per second. Sizes follow nccl-tests.
"""

from . import _core, pytorch
from ._core import Prediction, systems
from .arrays import Predictions
from .errors import (
    ArgumentError,
    DescriptionError,
    Error,
    InputError,
    InputWarning,
    LayoutError,
    NotFoundError,
    PlacementError,
    UnsupportedError,
    UnusedKeyWarning,
)
from .group import Group
from .logs import Cause, Check, Curve, Timing, check, read_timings
from .plan import Plan
from .records import (
    Candidate,
    Collective,
    Deployment,
    Layout,
    Link,
    Parameter,
    Placement,
    Shape,
    Tier,
    Upgrade,
)
from .system import System
from .transformer import Transformer

__version__ = _core.version

__all__ = [
    "ArgumentError",
    "Candidate",
    "Cause",
    "Check",
    "Collective",
    "Curve",
    "Deployment",
    "DescriptionError",
    "Error",
    "Group",
    "InputError",
    "InputWarning",
    "Layout",
    "LayoutError",
    "Link",
    "NotFoundError",
    "Parameter",
    "Placement",
    "PlacementError",
    "Plan",
    "Prediction",
    "Predictions",
    "Shape",
    "System",
    "Tier",
    "Timing",
    "Transformer",
    "UnsupportedError",
    "UnusedKeyWarning",
    "Upgrade",
    "check",
    "pytorch",
    "read_timings",
    "systems",
]
