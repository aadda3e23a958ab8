#!/usr/bin/env python3
"""Scores `flitwise serve` against measured serving runs.

The runs are a CSV file for `serve --batch`, with the columns run, group, ttft_ms, tpot_ms and
output_tokens_per_s. A run's error is |predicted / measured - 1|, averaged within each group and
then over groups.
"""

import sys
from statistics import fmean

import score_steps as steps

COLUMNS = {"tpot": "tpot_ms", "throughput": "output_tokens_per_s", "ttft": "ttft_ms"}


def main() -> int:
    arguments = steps.parse_arguments(__doc__)
    (path,) = arguments.runs
    command = [arguments.flitwise, "serve"]
    runs = steps.predict(command, path)
    scores = {"said_not_to_fit": fmean(run["fits"] != "true" for run in runs)}
    for name, column in COLUMNS.items():
        scores[name] = steps.mean_of(steps.error, [run for run in runs if run[column]], column)
    corrected = steps.given_one(command, path, [run for run in runs if run["tpot_ms"]], "tpot_ms")
    scores["tpot.given_one"] = steps.mean_of(steps.error, corrected, "tpot_ms")
    scores["tpot.given_one_coverage"] = fmean(steps.is_covered(run, "tpot_ms") for run in corrected)
    for (_, name), found in steps.left_out_scores(arguments.calibrate, "--serving", [path]).items():
        kept = found if name == "tpot" else {"left_out": found["left_out"]}
        scores |= {f"{name}.{score}": value for score, value in kept.items()}
    return steps.report(scores, arguments.limit)


if __name__ == "__main__":
    sys.exit(main())
