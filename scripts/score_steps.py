#!/usr/bin/env python3
"""Scores `flitwise plan` against measured training steps.

The runs are a CSV file for `plan --batch`, with the columns group and step_s, and perhaps sweep,
ran, note and peak_gib. A run's error is |predicted / measured - 1|, averaged within each group and
then over groups. docs/accuracy.md explains the other scores.
"""

import argparse
import csv
import io
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean

MIN_RUNS = 3  # in a sweep, or among those that one measured step corrects

Run = dict[str, str]


def predict(command: list[str], batch: Path, *options: str) -> list[Run]:
    words = [*command, "--batch", str(batch), "--format", "csv", *options]
    done = subprocess.run(words, check=False, capture_output=True, text=True)
    runs = list(csv.DictReader(io.StringIO(done.stdout)))
    if not runs or any(not run["fits"] and run.get("step_s") != "" for run in runs):
        sys.exit(done.stderr)
    return runs


def split(runs: Iterable[Run], *columns: str) -> list[list[Run]]:
    parts: dict[tuple[str, ...], list[Run]] = {}
    for run in runs:
        parts.setdefault(tuple(run[column] for column in columns), []).append(run)
    return list(parts.values())


def error(run: Run, column: str) -> float:
    predicted = "predicted_memory_gib" if column == "peak_gib" else f"predicted_{column}"
    return abs(float(run[predicted]) / float(run[column]) - 1)


def is_covered(run: Run, column: str) -> bool:
    return float(run[f"low_{column}"]) <= float(run[column]) <= float(run[f"high_{column}"])


def mean_of(
    measure: Callable[[Run, str], float], runs: Iterable[Run], column: str = "step_s"
) -> float:
    """The mean over groups of each group's mean."""
    return fmean(fmean(measure(run, column) for run in group) for group in split(runs, "group"))


def given_one(command: list[str], path: Path, timed: list[Run], column: str) -> list[Run]:
    """The other runs of each group, system and model, predicted from its median one."""
    scored = []
    for runs in split(timed, "group", "system", "model"):
        if len(runs) < MIN_RUNS:
            continue
        median = sorted(runs, key=lambda run: float(run[column]))[len(runs) // 2]
        model = path.parent.resolve() / median["model"]
        model = model if model.exists() else model.parent / "models" / f"{model.name}.json"
        with tempfile.NamedTemporaryFile("w", suffix=".csv", newline="") as file:
            writer = csv.DictWriter(file, list(median))
            writer.writeheader()
            writer.writerow(median | {"model": str(model)})
            file.flush()
            others = {run["run"] for run in runs if run is not median}
            corrected = predict(command, path, "--measured", file.name)
            scored += [run for run in corrected if run["run"] in others]
    return scored


def first_choice_loss(sweep: list[Run]) -> float:
    fitting = [run for run in sweep if run["fits"] == "true"] or sweep
    chosen = min(fitting, key=lambda run: float(run["predicted_step_s"]))
    return float(chosen["step_s"]) / min(float(run["step_s"]) for run in sweep) - 1


def score(flitwise: str, path: Path) -> dict[str, float]:
    runs = predict([flitwise, "plan"], path)
    timed = [run for run in runs if run["step_s"]]
    scores = {group[0]["group"]: mean_of(error, group) for group in split(timed, "group")}
    scores |= {"step": mean_of(error, timed), "coverage": mean_of(is_covered, timed)}
    if corrected := given_one([flitwise, "plan"], path, timed, "step_s"):
        scores["given_one"] = mean_of(error, corrected)
        scores["given_one_coverage"] = mean_of(is_covered, corrected)
    sweeps = split((run for run in timed if run.get("sweep")), "sweep")
    if losses := [first_choice_loss(sweep) for sweep in sweeps if len(sweep) >= MIN_RUNS]:
        scores["first_choice"] = fmean(losses)
    if peaks := [run for run in timed if run.get("peak_gib")]:
        scores["memory"] = mean_of(error, peaks, "peak_gib")
    if failed := [run for run in runs if run.get("ran") == "oom"]:
        held = [run for run in timed if "tpu" not in run["system"] and "offload" not in run["note"]]
        scores["ran_but_said_not_to_fit"] = fmean(run["fits"] != "true" for run in held)
        scores["oom_but_said_to_fit"] = fmean(run["fits"] == "true" for run in failed)
    return scores


def left_out_scores(
    calibrate: str | None, flag: str, paths: list[Path]
) -> dict[tuple[Path, str], dict[str, float]]:
    """Tunes a copy of the database, with each source left out in turn. By file and measure."""
    if not calibrate:
        return {}
    hwdb = Path(__file__).parent.parent / "hwdb"
    with tempfile.TemporaryDirectory() as copy:
        command = [calibrate, "refit", f"--hwdb={hwdb}", f"--output={copy}", "--force"]
        command += ["--cross-validate", "--format=csv", *(f"{flag}={path}" for path in paths)]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {
        (Path(row["file"]), row["time"]): {
            "left_out": float(row["left_out_error_fraction"]),
            "left_out_misses": 1 - float(row["coverage_fraction"]),
            "left_out_coverage": float(row["coverage_fraction"]),
            "high_over_low": float(row["median_high_over_low"]),
        }
        for row in csv.DictReader(io.StringIO(output))
        if row["group"] == "all"
    }


def parse_limit(text: str) -> tuple[str, float]:
    name, _, percent = text.rpartition("=")
    return name, float(percent.removesuffix("%")) / 100


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("flitwise", help="the command")
    parser.add_argument("runs", type=Path, nargs="+")
    parser.add_argument("--calibrate", help="that command, to score each source left out too")
    parser.add_argument(
        "--limit",
        type=parse_limit,
        action="append",
        default=[],
        metavar="NAME=PERCENT",
        help="exit with 1 if a score, such as runs.step, is above this",
    )
    return parser.parse_args()


def report(scores: dict[str, float], limits: list[tuple[str, float]]) -> int:
    for name, value in scores.items():
        print(f"{name:40}{value:7.1%}")
    missed = [(name, most) for name, most in limits if scores.get(name, 1e9) > most]
    for name, most in missed:
        print(f"{name} is missing, or above its limit of {most:.1%}", file=sys.stderr)
    return 1 if missed else 0


def main() -> int:
    arguments = parse_arguments(__doc__)
    left_out = left_out_scores(arguments.calibrate, "--steps", arguments.runs)
    scores: dict[str, float] = {}
    for path in arguments.runs:
        found = score(arguments.flitwise, path) | left_out.get((path, "step"), {})
        scores |= {f"{path.stem}.{name}": value for name, value in found.items()}
    return report(scores, arguments.limit)


if __name__ == "__main__":
    sys.exit(main())
