#!/usr/bin/env bash
# check_migration.sh FLITWISE: a calibration from 0.1 sees every preset, link and library as 0.1 had
# it, but for the fitted constants, which it repeats. Prints what hwdb/migrations/0.1.yaml lacks.
set -euo pipefail
flitwise=$1
release=6233e98
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
if ! git -C "$(dirname "$0")/../.." archive "$release" hwdb 2>/dev/null | tar -xC "$work"; then
    echo "Skipped: the released database is read from git, and commit $release is not here"
    exit 77
fi

# parameters: "name,value,standing,origin" for each parameter of the calibration that steers a time.
parameters() {
    "$flitwise" show "$work/calibration.yaml" --all --format csv | sed -E 's/"[^"]*"//g' |
        awk -F, 'NF == 8 && $1 !~ /^name|title|note|evidence\.|interval\.|\.(kind|generation|port)$/ &&
                 ($1 !~ /^accelerator\./ || $1 ~ /memory_rate/) {
                     print $1 "," ($3 == "" ? $2 : $3) "," $5 "," $7 }'
}

# compare LINES: the differences in a calibration with those lines, from the released database's.
compare() {
    printf '%b\nlibrary.correction: {value: off, standing: fitted}\n' "$1" >"$work/calibration.yaml"
    FLITWISE_PATH=$work/hwdb parameters | sed "s|$work/hwdb/||; s|\.yaml$||" >"$work/released"
    parameters | awk -F, '
        NR == FNR { value[$1] = $2; repeated[$1] = $3 == "fitted" && $2 + 0 > 0; origin[$1] = $4; next }
        !repeated[$1] && value[$1] != $2 {
            print $1 " is " $2 " (" $4 "), but was " value[$1] " (" origin[$1] ")" }
        { delete value[$1] }
        END { for (name in value) print name " is gone, but was set by " origin[name] }
    ' "$work/released" -
}

names() {
    basename -s .yaml "$work/hwdb/$1"/*.yaml
}

{
    for name in $(names systems); do compare "extends: $name"; done
    for name in $(names links); do compare "extends: dgx-h100\nnetwork.link: $name"; done
    for name in $(names libraries); do compare "extends: dgx-h100\nlibrary: $name"; done
} | sort -u >"$work/differences"
cat "$work/differences"
[ ! -s "$work/differences" ]
