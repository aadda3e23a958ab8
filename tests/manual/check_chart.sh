#!/usr/bin/env bash
# The README's chart is the one that its command draws today.
source "$(dirname "$0")/reader.sh"

"$checkout/scripts/draw_chart" build/bin/flitwise | cmp - "$page" || {
    echo "Redraw it: scripts/draw_chart build/bin/flitwise >docs/bandwidth.svg"
    exit 1
}
