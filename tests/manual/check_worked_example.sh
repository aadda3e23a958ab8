#!/usr/bin/env bash
# Each calculation in the page's worked example gives the result beside it and is used by a later
# one, and the last is the time that the command below them predicts.
source "$(dirname "$0")/reader.sh"

# is_close EXPRESSION RESULT: to the four digits that the page shows.
is_close() {
    awk "BEGIN { error = (${1// x / * }) / $2 - 1; exit error > 2e-4 || error < -2e-4 }" || {
        echo "The worked example is out of date: $1 is not $2"
        exit 1
    }
}

mapfile -t steps < <(sed -nE 's/^\|.*\| `([^`]+)` \| ([0-9.]+) (GB\/s|us) \|$/\2 \1/p' "$page")
for i in "${!steps[@]}"; do
    read -r result calculation <<<"${steps[i]}"
    is_close "$calculation" "$result"
    [[ -z ${steps[i + 1]:-} || ${steps[*]:i+1} == *"$result"* ]] || {
        echo "No later step of the worked example uses $result"
        exit 1
    }
done

query=$(sed -nE 's/^\$ flitwise predict (.*) --explain$/\1/p' "$page")
predicted_us=$(xargs flitwise predict --format csv <<<"$query" | sed -n 2p | cut -d, -f6)
is_close "$result" "$predicted_us"
