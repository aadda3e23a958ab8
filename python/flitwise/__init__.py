"""The time of collective communication on GPU, TPU and NPU clusters.

    flitwise.System("dgx-h100").predict("all_reduce", ranks=64, bytes=1 << 30).time_s

Units are seconds, bytes and one-way bytes per second. Sizes follow nccl-tests.
"""

from . import _core
from ._core import Prediction, systems
from .arrays import Predictions
from .errors import (
    ArgumentError,
    DescriptionError,
    Error,
    NotFoundError,
    PlacementError,
    UnsupportedError,
)
from .group import Group
from .records import Candidate, Link, Parameter, Placement, Tier
from .system import System

__version__ = _core.version

__all__ = [
    "ArgumentError",
    "Candidate",
    "DescriptionError",
    "Error",
    "Group",
    "Link",
    "NotFoundError",
    "Parameter",
    "Placement",
    "PlacementError",
    "Prediction",
    "Predictions",
    "System",
    "Tier",
    "UnsupportedError",
    "systems",
]
