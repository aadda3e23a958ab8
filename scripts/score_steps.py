#!/usr/bin/env python3
"""Scores `flitwise plan` against measured training steps.

The runs are a CSV file with a column for each flag in FLAGS, and run, group, model, step_s and
peak_gib. A run's model is models/MODEL.json beside that file. A run's error is
|predicted / measured - 1|, averaged within each group and then over groups.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

FLAGS = (
    *("system", "gpus", "global_batch", "seq", "precision", "attention", "overlap"),
    *("tp", "pp", "vp", "cp", "ep", "zero", "micro_batch", "recompute", "sequence_parallel"),
)

Run = dict[str, str]


def read_runs(path: Path) -> list[Run]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        runs = list(csv.DictReader(file))
    for run in runs:
        run["config"] = str(path.parent / "models" / f"{run['model']}.json")
    return runs


def plan(flitwise: str, run: Run, options: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The run's layout, on each system that the options make."""
    command = [flitwise, "plan", "--model", run["config"], "--format", "json", *options]
    for flag in FLAGS:
        command += [f"--{flag.replace('_', '-')}", run[flag]]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return [system["best"] for system in json.loads(output)["systems"]]


def mean_by_group(errors: Iterable[tuple[Run, float]]) -> dict[str, float]:
    groups: dict[str, list[float]] = {}
    for run, error in errors:
        groups.setdefault(run["group"], []).append(abs(error))
    return {group: fmean(values) for group, values in groups.items()}


def parse_limit(text: str) -> tuple[str, float]:
    name, _, percent = text.rpartition("=")
    return name, float(percent.removesuffix("%")) / 100


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flitwise", help="the command")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--by-run", action="store_true", help="also print each run's error")
    parser.add_argument(
        "--limit",
        type=parse_limit,
        action="append",
        default=[],
        metavar="NAME=PERCENT",
        help="exit with 1 if step, memory or a group's step time is further off than this",
    )
    arguments = parser.parse_args()
    times, memories = [], []
    for run in read_runs(arguments.runs):
        (layout,) = plan(arguments.flitwise, run)
        times.append((run, layout["step_s"] / float(run["step_s"]) - 1))
        if run["peak_gib"]:
            memories.append((run, layout["memory_bytes"] / 2**30 / float(run["peak_gib"]) - 1))
        if arguments.by_run:
            print(f"{run['run']:64}{times[-1][1]:+7.1%}")

    by_time, by_memory = mean_by_group(times), mean_by_group(memories)
    errors = {**by_time, "step": fmean(by_time.values())}
    if by_memory:
        errors["memory"] = fmean(by_memory.values())
    for name, error in errors.items():
        memory = f"   memory {by_memory[name]:.1%}" if name in by_memory else ""
        print(f"{name:28}{error:6.1%}{memory}")
    missed = [(name, most) for name, most in arguments.limit if errors.get(name, 1e9) > most]
    for name, most in missed:
        print(f"{name} is missing, or above its limit of {most:.1%}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
