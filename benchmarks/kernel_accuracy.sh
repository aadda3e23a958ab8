#!/usr/bin/env bash
# kernel_accuracy.sh CALIBRATE FOLDER: each kernel's error with each run, each source and each
# generation of GPU left out of the fit. FOLDER has all-reduce.csv, experts.csv and runs.csv.
set -euo pipefail
calibrate=$1
folder=$2
hwdb=$(dirname "$0")/../hwdb
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

awk -F, 'NR == 1 { print "run,source"; next }
         { print $1 "," ($2 ~ /a100/ ? "ampere" : $2 ~ /pcie/ ? "ada" : $2 ~ /b[23]00/ ? "blackwell" \
                         : $2 ~ /mi3/ ? "cdna" : "hopper") }' "$folder/runs.csv" >"$scratch/generations.csv"

# left_out TITLE [OPTION]...
left_out() {
    echo "With each $1 left out"
    "$calibrate" refit --hwdb "$hwdb" --output "$scratch/$1" --cross-validate "${@:2}" \
        "$folder/all-reduce.csv" "$folder/experts.csv" | awk 'NR <= 2 || /^left out +all /'
}

left_out run
left_out source --runs "$folder/runs.csv"
left_out generation --runs "$scratch/generations.csv"
