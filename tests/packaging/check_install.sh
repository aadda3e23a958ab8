#!/usr/bin/env bash
# check_install.sh BUILD_FOLDER [SANITIZERS]: installs Flitwise, moves the tree, and uses it.
set -euo pipefail
if [ -n "${2:-}" ]; then
    echo "Skipped: an outside program cannot link a library built with sanitizers ($2)"
    exit 77
fi
source "$(dirname "$0")/outside.sh"

"$CMAKE" --install "$1" --prefix "$folder/installed" >/dev/null
mv installed moved
try_tree "$folder/moved"
