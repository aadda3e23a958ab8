#!/usr/bin/env bash
# check_released_caller.sh CALLER LIBRARY_FOLDER: on today's library, the caller gets the answers
# that it got from release 0.1.
set -euo pipefail
release=$(dirname "$0")/released/0.1
if nm --dynamic --with-symbol-versions "$1" | grep @FLITWISE; then
    echo "The caller must be linked as it was against 0.1, whose symbols had no versions"
    exit 1
fi
LD_LIBRARY_PATH=$2 "$1" "$release/files/systems/whole.yaml" | diff "$release/answers.txt" -
