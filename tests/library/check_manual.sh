#!/usr/bin/env bash
# check_manual.sh PAGE PROGRAM: gives the program each YAML block of the page, as a file.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
awk -v folder="$folder" '/^```$/ { file = "" } file { print >file }
                         /^```yaml$/ { file = folder "/line-" NR ".yaml" }' "$1"
for file in "$folder"/*.yaml; do
    "$2" "$file"
done
