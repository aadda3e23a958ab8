#!/usr/bin/env bash
# check_includes.sh must accept a sound tree, and name each kind of fault that is planted in it.
set -euo pipefail
check=$(dirname "$0")/check_includes.sh
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
mkdir "$tree"/{models,lib,measure,cli,python,calibrate}
touch "$tree"/lib/{a,b,c}.h "$tree"/cli/d.h
echo '#include "b.h"' >"$tree/lib/a.c"
echo '#include "c.h"' >"$tree/lib/b.c"
bash "$check" "$tree"

# Usage: expect_fault FILE HEADER MESSAGE
expect_fault() {
    echo "#include \"$2\"" >"$tree/$1"
    if output=$(LC_ALL=C bash "$check" "$tree" 2>&1) || [[ $output != *"$3"* ]]; then
        echo "$1 includes $2, but the check says: $output"
        exit 1
    fi
    rm "$tree/$1"
}
expect_fault lib/c.c a.h lib/b
expect_fault lib/c.c cli/d.h 'lib may not use cli'
expect_fault python/e.c cli/d.h 'python may not use cli'
expect_fault lib/c.c missing.h 'cannot find'
