#!/usr/bin/env bash
# check_headline.sh README ACCURACY_PAGE: each figure in the README's section on accuracy is that of
# its cell on that page.
set -euo pipefail
page=$2

# cells SECTION ROW COLUMN: the cells under that heading, in the rows whose first cell matches ROW
cells() {
    sed -n "/^## $1\$/,/^## /p" "$page" | awk -F' *[|] *' -v row="$2" -v heading="$3" '
        !/^[|]/ { column = 0; is_heading = 1; next }
        is_heading { for (i = 2; i < NF; i++) if (index($i, heading) == 1) column = i }
        { is_heading = 0 }
        column && $2 ~ row && $column != "" { print $column; found = 1 }
        END { if (!found) print "(no cell for " row " under " heading ")" }'
}

serving() {
    cells Serving '^Mean of the groups$' "$1" | sed 's/.*(\(.*%\))/\1/'
}

systems=$(cells Collectives '^`' 'Most ranks' | wc -l)
kernels=$(cells Kernels '^`' 'Source left out' | sort -n)
expected="| A collective, on $systems systems | $(cells Collectives '^Left out$' 'Mean error') |
| The same, from 64 MiB up | $(cells Collectives '^Left out$' 'From 64 MiB') |
| Engines' all-reduce and DeepEP-style kernels | $(head -1 <<<"$kernels") to $(tail -1 <<<"$kernels") |
| A training step | $(cells 'Training steps' '^Step time, left out$' '274 runs') |
| Serving on up to 8 GPUs: TPOT, throughput, TTFT | $(serving TPOT), $(serving Throughput), $(serving TTFT) |"

sed -n '/^## Accuracy$/,/^## /p' "$1" | grep % | diff --label "$page" --label "$1" -u <(echo "$expected") -
