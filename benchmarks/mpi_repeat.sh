#!/usr/bin/env bash
# mpi_repeat.sh BIN_FOLDER [PAIRS]: measures MPI on two ranks twice, and compares how well the first
# run's system predicts the second with how well the first run's own timings do. Run it on an idle
# machine. Fails if the system is more than 5 points worse on average.
set -euo pipefail
PATH=$(realpath "$1"):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for _ in $(seq "${2:-3}"); do
    for run in first second; do
        mpirun -n 2 calibrate run --probe mpi --force --output $run </dev/null >log 2>&1 ||
            { cat log >&2 && exit 1; }
    done
    flitwise predict --batch second/measurements.csv --system first/system.yaml --format csv >predicted.csv
    awk -F, 'function error_of(guess, truth) { return (guess > truth ? guess - truth : truth - guess) / truth }
        FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        { key = $column["op"] " " $column["bytes"]; time = $column["time_us"] }
        NR == FNR { first[key] = time; next }
        key in first { count++; repeat += error_of(first[key], time); fitted += error_of($column["predicted_us"], time) }
        END { print count, 100 * repeat / count, 100 * fitted / count }' first/measurements.csv predicted.csv
done | awk '{ printf "%d timings: %.1f%% between the runs, %.1f%% by the fitted system\n", $1, $2, $3; gap += $3 - $2 }
    END { printf "On average the system is %+.1f points off the repeat; the target is +5\n", gap / NR; exit gap / NR > 5 }'
