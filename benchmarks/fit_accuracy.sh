#!/usr/bin/env bash
# fit_accuracy.sh BIN MEASUREMENTS: `calibrate fit` and `check` on published timings. BIN holds the
# two commands, and MEASUREMENTS holds collectives.csv, runs.csv and faulty.csv. Exits with 1 if a
# target is missed.
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 BIN MEASUREMENTS" >&2; exit 2; }
bin=$1 data=$2
hwdb=$(dirname "$0")/../hwdb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
header=$(head -1 "$data/collectives.csv")
status=0

# The columns are run, system, op, ranks, nodes, algorithm, bytes and time_us.
rows_of() {
    awk -F, -v run="$1" '$1 == run' "$data/collectives.csv" | sort -t, -k3,3 -k4,4n -k5,5n -k7,7n
}

system_of() {
    awk -F, -v run="$1" '$1 == run { print $2; exit }' "$data/collectives.csv"
}

# error_of SYSTEM ROWS: the mean error, in percent
error_of() {
    { echo "$header"; cat "$2"; } | "$bin/flitwise" predict --batch - --system "$1" --format csv |
        awk -F, 'NR > 1 { residual = $9 / $8 - 1; sum += residual < 0 ? -residual : residual }
                 END { printf "%.2f", 100 * sum / (NR - 1) }'
}

fit() {
    { echo "$header"; cat "$work/seen"; } |
        "$bin/calibrate" fit --base "$1" --output "$work/fit.yaml" --force - >/dev/null 2>&1
}

# report TEXT CONDITION
report() {
    if awk "BEGIN { exit !($2) }"; then echo "  $1"; else echo "  $1: MISSED"; status=1; fi
}

# Parts each curve's sizes into seen and unseen, and prints the error of straight lines.
split_by_size() {
    rows_of "$1" | awk -F, -v seen="$work/seen" -v unseen="$work/unseen" '
        { curve = $3 FS $4 FS $5; place = curve == last ? place + 1 : 0; last = curve }
        place % 2 { held = $0; held_bytes = $7; held_us = $8; next }
        place {
            residual = (us + ($8 - us) * (held_bytes - bytes) / ($7 - bytes)) / held_us - 1
            sum += residual < 0 ? -residual : residual; count++
            print held >unseen
        }
        { print >seen; bytes = $7; us = $8 }
        END { printf "%.2f", 100 * sum / count }'
}

echo "Fitted on every other size: the error between them, against straight lines"
for run in perlmutter-a100 xla-gb200-nvl72-job64 aiconf-h100-sxm-nccl2.29.2 ascend-a3-hccl; do
    lines=$(split_by_size "$run")
    fit "$(system_of "$run")"
    fitted=$(error_of "$work/fit.yaml" "$work/unseen")
    report "$run: $fitted% against $lines%" "$fitted < $lines"
done

echo "Fitted on up to 4 nodes: the error on more, against a base that never saw the source"
for run in perlmutter-a100 xla-gb200-nvl72-job64; do
    "$bin/calibrate" refit --hwdb "$hwdb" --runs "$data/runs.csv" --leave-out "$run" \
        --output "$work/$run" "$data/collectives.csv" >/dev/null
    rows_of "$run" | awk -F, -v work="$work" '{ print >(work ($5 <= 4 ? "/seen" : "/unseen")) }'
    export FLITWISE_PATH=$work/$run
    fit "$(system_of "$run")"
    base=$(error_of "$(system_of "$run")" "$work/unseen")
    fitted=$(error_of "$work/fit.yaml" "$work/unseen")
    unset FLITWISE_PATH
    report "$run: $fitted% against $base%" "$fitted <= 18 && $fitted <= $base"
done

# Prints "run verdict first-cause" for each run of a file.
verdicts() {
    tail -n +2 "$1" | cut -d, -f1,2 | sort -u | while IFS=, read -r run system; do
        { "$bin/calibrate" check --system "$system" --run "$run" --format json "$1" || [ $? != 2 ]; } |
            awk -F'"' -v run="$run" '$2 == "verdict" && !verdict { verdict = $4 }
                $2 == "cause" && !cause { cause = $4 } END { print run, verdict, cause }'
    done
}

count() {
    grep -c "$@" || true
}

echo "Checked against the stock systems"
verdicts "$data/faulty.csv" >"$work/faulty"
verdicts "$data/collectives.csv" >"$work/healthy"
grep -h ' degraded' "$work/faulty" "$work/healthy" | sed 's/^/    /'
missed=$(count -v ' degraded' "$work/faulty")
flagged=$(count ' degraded' "$work/healthy")
report "faulty runs not flagged: $missed of $(wc -l <"$work/faulty")" "$missed == 0"
report "sockets ranked first for the run over IPoIB" "$(count 'ipoib degraded sockets' "$work/faulty")"
report "healthy runs flagged: $flagged of $(wc -l <"$work/healthy"), with $(count ' unknown' "$work/healthy") too short to judge" \
    "$flagged <= 3"
exit $status
