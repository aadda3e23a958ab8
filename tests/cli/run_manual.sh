#!/usr/bin/env bash
# run_manual.sh PAGE BIN_FOLDER: runs each line of the page that starts with "$ flitwise", in a copy
# of the working folder.
set -euo pipefail
PATH=$2:$PATH
commands=$(sed -n 's/^\$ \(flitwise .*\)/\1/p' "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp -r . "$folder"
cd "$folder"
while read -r command; do
    echo "$command"
    output=$(bash -c "$command" </dev/null)
    [ -n "$output" ]
done <<<"$commands"
