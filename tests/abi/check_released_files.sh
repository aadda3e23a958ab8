#!/usr/bin/env bash
# check_released_files.sh PRINT_PARAMETERS FLITWISE CALIBRATE: the files of release 0.1 open whole,
# and each calibration still predicts the timings that it was fitted to.
set -euo pipefail
cd "$(dirname "$0")/released/0.1/files"

fail() {
    echo "$1"
    exit 1
}

# columns NAMES: those columns of the CSV on standard input, which has no quoted cells.
columns() {
    awk -F, -v names="$1" '
        NR == 1 { count = split(names, wanted); for (i = 1; i <= NF; i++) position[$i] = i }
        { for (i = 1; i <= count; i++) printf "%s%s", $position[wanted[i]], i < count ? "," : "\n" }'
}

parameters=$("$1" systems/*.yaml calibrations/*/system.yaml)
if grep -vxFf <(echo "$parameters") ../parameters.txt; then
    fail "The parameters above were lost or changed"
fi

for file in columns/measurements.csv calibrations/*/measurements.csv; do
    "$3" import "$file" | columns "$(head -n 1 "$file")" | diff "$file" - || fail "$file is misread"
done
[ "$("$3" import calibrations/run)" = "$("$3" import calibrations/run/measurements.csv)" ] ||
    fail "The folder of a run is misread"

for folder in calibrations/*; do
    "$2" predict --system "$folder/system.yaml" --batch "$folder/measurements.csv" --format csv |
        columns predicted_us | paste -d, "../predictions/${folder##*/}.csv" - |
        awk -F, -v folder="$folder" '
            NR > 1 { sum += ($1 > $2 ? $1 - $2 : $2 - $1) / $1; missing += !($2 > 0) }
            END {
                mean = sum / (NR - 1)
                printf "%s: %d timings, %.3f%% from the release on average\n", folder, NR - 1, 100 * mean
                exit missing || mean > 0.02
            }' || fail "$folder no longer predicts its timings within 2%"
done
