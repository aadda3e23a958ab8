#!/usr/bin/env python3
"""Fits the accelerators' `tuned` constants to measured training steps, and writes them to hwdb/.

The runs are as for score_steps.py. The fit is Gauss-Newton on logarithms, regularised towards the
priors. Each group weighs the same, and a pseudo-Huber loss limits residuals far above NOISE.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from score_steps import Run, mean_by_group, plan, read_runs

ACCELERATORS = Path(__file__).parent.parent / "hwdb" / "accelerators"
LINE = re.compile(r"^  (\w+): \{value: [\d.]+( \w+|), prior: ([\d.]+)\2\}$", re.MULTILINE)
# These describe the software and not the chip, so all accelerators share one value.
SHARED = {"memory_efficiency", "host", "overlap_cost", "sharding_copies", "speed_spread"}
# Standard deviations, in logarithms: of a measured step, and of the two kinds of prior.
NOISE = 0.015
EFFICIENCY_WIDTH = 0.15
COST_WIDTH = 0.5
DELTA = 1e-3  # the step of the finite differences
ROUNDS = 8

Vector = NDArray[np.float64]


@dataclass
class Constant:
    key: str
    unit: str
    prior: float
    files: list[Path] = field(default_factory=list)

    def setting(self, logarithm: float) -> str:
        return f"accelerator.training.{self.key}={np.exp(logarithm):.9f}{self.unit}"


def find_constants() -> list[Constant]:
    constants: dict[tuple[str, str], Constant] = {}
    for path in sorted(ACCELERATORS.glob("*.yaml")):
        for key, unit, prior in LINE.findall(path.read_text()):
            identity = (key, "" if key in SHARED else path.stem)
            constants.setdefault(identity, Constant(key, unit, float(prior))).files.append(path)
    return list(constants.values())


@cache
def origins(flitwise: str, system: str) -> set[tuple[str, str]]:
    """Each parameter of a system, with the entry that sets it."""
    command = [flitwise, "show", system, "--format", "json"]
    shown = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return {(row["name"], row["origin"]) for row in shown["parameters"]}


@dataclass
class Tuner:
    flitwise: str
    constants: list[Constant]

    def reaches(self, constant: Constant, system: str) -> bool:
        name = f"accelerator.training.{constant.key}"
        known = origins(self.flitwise, system)
        return any((name, f"accelerators/{path.stem}") in known for path in constant.files)

    def residual(self, run: Run, point: Vector) -> tuple[float, Vector]:
        """log(predicted / measured), and its slope in each constant's logarithm."""
        used = [i for i, one in enumerate(self.constants) if self.reaches(one, run["system"])]
        options = [f"--set={self.constants[i].setting(point[i])}" for i in used]
        options += [f"--what-if={self.constants[i].setting(point[i] - DELTA)}" for i in used]
        logs = np.log([layout["step_s"] for layout in plan(self.flitwise, run, options)])
        slopes = np.zeros(len(point))
        slopes[used] = (logs[0] - logs[1:]) / DELTA
        return float(logs[0] - np.log(float(run["step_s"]))), slopes

    def fit(self, runs: list[Run]) -> Vector:
        priors: Vector = np.log([one.prior for one in self.constants])
        is_share = np.array([one.key.endswith("efficiency") for one in self.constants])
        widths = np.where(is_share, EFFICIENCY_WIDTH, COST_WIDTH)
        sizes = Counter(run["group"] for run in runs)
        shares = np.array([1 / sizes[run["group"]] for run in runs])
        point = priors
        for _ in range(ROUNDS):
            rows = [self.residual(run, point) for run in runs]
            residuals = np.array([row[0] for row in rows])
            slopes = np.array([row[1] for row in rows])
            weights = np.sqrt(shares / np.hypot(1, residuals / (2 * NOISE))) / NOISE
            matrix = np.vstack([slopes * weights[:, None], np.diag(1 / widths)])
            target = np.concatenate([-residuals * weights, (priors - point) / widths])
            point = point + np.linalg.lstsq(matrix, target, rcond=None)[0]
        return point

    def left_out_errors(self, runs: list[Run]) -> dict[str, float]:
        errors = []
        for group in dict.fromkeys(run["group"] for run in runs):
            point = self.fit([run for run in runs if run["group"] != group])
            unseen = [run for run in runs if run["group"] == group]
            errors += [(run, float(np.expm1(self.residual(run, point)[0]))) for run in unseen]
        return mean_by_group(errors)


def write_value(constant: Constant, value: float) -> None:
    for path in constant.files:
        pattern = rf"(?m)^(  {constant.key}: \{{value: )[\d.]+"
        path.write_text(re.sub(pattern, rf"\g<1>{value:.3g}", path.read_text()))
    names = ", ".join(path.stem for path in constant.files)
    print(f"{constant.key:24}{value:8.3g}{constant.unit:4}{names}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flitwise", help="the command")
    parser.add_argument("runs", type=Path)
    parser.add_argument(
        "--cross-validate", action="store_true", help="also score each group, fitted without it"
    )
    arguments = parser.parse_args()
    runs = read_runs(arguments.runs)
    tuner = Tuner(arguments.flitwise, find_constants())
    for constant, logarithm in zip(tuner.constants, tuner.fit(runs), strict=True):
        write_value(constant, float(np.exp(logarithm)))
    if arguments.cross_validate:
        errors = tuner.left_out_errors(runs)
        for name, error in {**errors, "left out": fmean(errors.values())}.items():
            print(f"{name:28}{error:6.1%}")


if __name__ == "__main__":
    main()
