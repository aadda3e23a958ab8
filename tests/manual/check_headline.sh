#!/usr/bin/env bash
# check_headline.sh README ACCURACY_PAGE: each error that the README quotes stands on that page.
set -euo pipefail

figures=$(sed -n '/^## Accuracy/,/^## /p' "$1" | grep -oE '[0-9.]+%')
for figure in $figures; do
    grep -qFw -- "$figure" "$2" || {
        echo "The README quotes $figure, which is not in $2"
        exit 1
    }
done
