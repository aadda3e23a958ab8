#!/usr/bin/env python3
"""Scores `flitwise serve` against measured serving runs.

The runs are a CSV file for `serve --batch`, with the columns run, group, ttft_ms, tpot_ms and
output_tokens_per_s. A run's error is |predicted / measured - 1|, averaged within each group and
then over groups.
"""

import sys
from statistics import fmean

from score_steps import given_one, left_out_scores, mean_error, parse_arguments, predict, report

COLUMNS = {"tpot": "tpot_ms", "throughput": "output_tokens_per_s", "ttft": "ttft_ms"}


def main() -> int:
    arguments = parse_arguments(__doc__)
    (path,) = arguments.runs
    command = [arguments.flitwise, "serve"]
    runs = predict(command, path)
    scores = {"said_not_to_fit": fmean(run["fits"] != "true" for run in runs)}
    for name, column in COLUMNS.items():
        scores[name] = mean_error(
            [run for run in runs if run[column]], f"predicted_{column}", column
        )
    corrected = given_one(command, path, [run for run in runs if run["tpot_ms"]], "tpot_ms")
    scores["tpot.given_one"] = mean_error(corrected, "predicted_tpot_ms", "tpot_ms")
    scores["tpot.given_one_coverage"] = fmean(
        float(run["low_tpot_ms"]) <= float(run["tpot_ms"]) <= float(run["high_tpot_ms"])
        for run in corrected
    )
    if arguments.calibrate:
        for (_, name), found in left_out_scores(arguments.calibrate, "--serving", [path]).items():
            kept = found if name == "tpot" else {"left_out": found["left_out"]}
            scores |= {f"{name}.{score}": value for score, value in kept.items()}
    return report(scores, arguments.limit)


if __name__ == "__main__":
    sys.exit(main())
