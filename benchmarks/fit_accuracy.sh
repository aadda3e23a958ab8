#!/usr/bin/env bash
# fit_accuracy.sh BIN MEASUREMENTS: `calibrate fit` and `check` on published timings. BIN holds the
# two commands. MEASUREMENTS holds collectives.csv and more.csv, with runs.csv and more-runs.csv, and
# faulty.csv. Exits with 1 if a target is missed.
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 BIN MEASUREMENTS" >&2; exit 2; }
bin=$1 data=$2
hwdb=$(dirname "$0")/../hwdb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
header=$(head -1 "$data/collectives.csv")
status=0
{ cat "$data/collectives.csv"; tail -n +2 "$data/more.csv"; } >"$work/all.csv"

# The columns are run, system, op, ranks, nodes, algorithm, bytes and time_us.
rows_of() {
    awk -F, -v run="$1" '$1 == run' "$work/all.csv" | sort -t, -k3,3 -k4,4n -k5,5n -k7,7n
}

system_of() {
    awk -F, -v run="$1" '$1 == run { print $2; exit }' "$work/all.csv"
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

# split_by_size RUN FIRST: every other size of each curve is seen, from its first (0) or its second
# (1). Those between are unseen. Prints the error of straight lines on them.
split_by_size() {
    rows_of "$1" | awk -F, -v first="$2" -v seen="$work/seen" -v unseen="$work/unseen" '
        { curve = $3 FS $4 FS $5; place = curve == last ? place + 1 : -first; last = curve }
        place % 2 { held = $0; held_bytes = $7; held_us = $8; next }
        place {
            miss = (us + ($8 - us) * (held_bytes - bytes) / ($7 - bytes)) / held_us - 1
            sum += miss < 0 ? -miss : miss; count++
            print held >unseen
        }
        { print >seen; bytes = $7; us = $8 }
        END { printf "%.2f", 100 * sum / count }'
}

echo "Fitted on every other size: the error between them, against straight lines"
for run in perlmutter-a100 xla-gb200-nvl72-job64 aiconf-h100-sxm-nccl2.29.2 ascend-a3-hccl; do
    for first in 0 1; do
        lines=$(split_by_size "$run" $first)
        fit "$(system_of "$run")"
        fitted=$(error_of "$work/fit.yaml" "$work/unseen")
        report "$run, from size $((first + 1)): $fitted% against $lines%" "$fitted < $lines"
    done
done

# Prints "run nodes" for each node count of a run but its largest, if five timings reach that far.
node_cuts() {
    tail -n +2 "$work/all.csv" | cut -d, -f1,5 | sort -t, -k1,1 -k2,2n | uniq -c | tr , ' ' |
        awk '$2 != run { timings = 0 } timings >= 5 { print run, nodes }
             { run = $2; nodes = $3; timings += $1 }'
}

# leave_out RUN: the folder of a database that was fitted without that run's source
leave_out() {
    [ -d "$work/$1" ] ||
        "$bin/calibrate" refit --hwdb "$hwdb" --runs "$data/runs.csv" --runs "$data/more-runs.csv" \
            --leave-out "$1" --output "$work/$1" "$work/all.csv" >/dev/null
    echo "$work/$1"
}

# errors_beyond SYSTEM: the errors of the fit and of its base on the unseen rows
errors_beyond() {
    fit "$1" && echo "$(error_of "$work/fit.yaml" "$work/unseen") $(error_of "$1" "$work/unseen")"
}

echo "Fitted on a run's smaller node counts: the error on its larger ones, against the base's."
echo "The first base never saw the run's source; the second is the stock one."
while read -r run nodes; do
    rows_of "$run" |
        awk -F, -v work="$work" -v most="$nodes" '{ print >(work ($5 <= most ? "/seen" : "/unseen")) }'
    system=$(system_of "$run")
    database=$(leave_out "$run")
    left_out_errors=$(FLITWISE_PATH=$database errors_beyond "$system")
    stock_errors=$(errors_beyond "$system")
    read -r fitted base stock_fitted stock <<<"$left_out_errors $stock_errors"
    report "$run, up to $nodes: $fitted% against $base%; $stock_fitted% against $stock%" \
        "$fitted <= $base + 2 && $stock_fitted <= $stock + 2"
    case "$run $nodes" in
    "perlmutter-a100 4") report "  within 14%" "$fitted <= 14" ;;
    "alcf-polaris-2.21-setup4 8") report "  a quarter better than the base" "$fitted <= 0.75 * $base" ;;
    esac
done < <(node_cuts)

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
verdicts "$work/all.csv" >"$work/healthy"
grep -h ' degraded' "$work/faulty" "$work/healthy" | sed 's/^/    /'
missed=$(count -v ' degraded' "$work/faulty")
flagged=$(count ' degraded' "$work/healthy")
report "faulty runs not flagged: $missed of $(wc -l <"$work/faulty")" "$missed == 0"
report "sockets ranked first for the run over IPoIB" "$(count 'ipoib degraded sockets' "$work/faulty")"
report "healthy runs flagged: $flagged of $(wc -l <"$work/healthy"), with $(count ' unknown' "$work/healthy") too short to judge" \
    "$flagged <= 3"
exit $status
