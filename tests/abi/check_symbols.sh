#!/usr/bin/env bash
# check_symbols.sh HEADER SHARED STATIC: each library defines the header's functions and nothing
# else, and calls nothing that prints, exits or sets the locale.
set -euo pipefail
declared=$(sed -n 's/^MODEL_API [^(]*[ *]\(model_[a-z0-9_]*\)(.*/\1/p' "$1" | sort)
[ -n "$declared" ]

# Sanitizers add symbols of their own.
defined() {
    nm --defined-only --extern-only "$@" |
        awk 'NF == 3 && $3 !~ /^_*(odr_asan|asan|start_|stop_)/ { print $3 }' | sort
}
diff <(echo "$declared") <(defined --dynamic "$2")
diff <(echo "$declared") <(defined "$3")

if nm --dynamic --undefined-only "$2" |
    grep -E ' _*(v?f?printf|f?puts|putchar|fwrite|perror|exit|abort|assert_fail|setlocale)(_chk)?(@|$)'; then
    echo "The library must not call these"
    exit 1
fi
