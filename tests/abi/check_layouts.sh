#!/usr/bin/env bash
# check_layouts.sh HEADER [--add]: the header's functions, enum values and struct offsets are those
# in interface.txt. --add records new ones, and never drops a line.
set -euo pipefail
if [ "$(getconf LONG_BIT)" != 64 ]; then
    echo "Skipped: the offsets are pinned for 64-bit machines"
    exit 77
fi
here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

"${CC:-cc}" -E -P "$1" | sed -n '/model_version/,$p' | tr '\n' ' ' |
    sed 's/__attribute__((visibility("default")))//g; s/\b_Bool\b/bool/g; s/  */ /g' |
    sed 's/^ //; s/( /(/g; s/\([;{]\) /\1\n/g' | awk -f "$here/describe.awk" >"$folder/describe.c"
"${CC:-cc}" -I "$(dirname "$1")/.." "$folder/describe.c" -o "$folder/describe"
"$folder/describe" >"$folder/interface.txt"

if grep -vxFf "$folder/interface.txt" "$here/interface.txt"; then
    echo "The header has changed or lost the lines above, which programs already rely on"
    exit 1
elif [ "${2:-}" = --add ]; then
    cp "$folder/interface.txt" "$here/interface.txt"
elif grep -vxFf "$here/interface.txt" "$folder/interface.txt"; then
    echo "The lines above are new. Pin them: $0 $1 --add"
    exit 1
fi
