#!/usr/bin/env bash
# check_symbols.sh HEADER SHARED STATIC: each library defines the header's functions and nothing
# else, each has the version of the release that added it, and none prints, exits or sets the locale.
set -euo pipefail
declared() {
    sed -n 's/^MODEL_API [^(]*[ *]\(model_[a-z0-9_]*\)(.*/\1/p' "$1" | sort
}
[ -n "$(declared "$1")" ]

# Sanitizers add symbols of their own, and type A is a version's name.
defined() {
    nm --defined-only --extern-only "$@" |
        awk 'NF == 3 && $2 != "A" && $3 !~ /^_*(odr_asan|asan|start_|stop_)/ { print $3 }' | sort
}
exported=$(defined --dynamic --with-symbol-versions "$2")
diff <(declared "$1") <(sed -n 's/@@FLITWISE_.*//p' <<<"$exported" | sort) ||
    { echo "lib/flitwise.map must list exactly the header's functions"; exit 1; }
diff <(declared "$1") <(defined "$3")

# A release's header declares the functions of its own node and of the earlier ones.
nodes=""
for release in $(cd "$(dirname "$0")/released" && ls -dv [0-9]*); do
    nodes+="${nodes:+|}FLITWISE_$release"
    diff <(declared "$(dirname "$0")/released/$release/flitwise/model.h") \
        <(sed -En "s/@@($nodes)$//p" <<<"$exported" | sort) ||
        { echo "FLITWISE_$release is released, and must not change"; exit 1; }
done

if nm --dynamic --undefined-only "$2" |
    grep -E ' _*(v?f?printf|f?puts|putchar|fwrite|perror|exit|abort|assert_fail|setlocale)(_chk)?(@|$)'; then
    echo "The library must not call these"
    exit 1
fi
