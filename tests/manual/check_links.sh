#!/usr/bin/env bash
# check_links.sh PAGE...: each relative link leads to a file, and each anchor to a heading there.
set -euo pipefail

prose() {
    awk '/^ *```/ { in_code = !in_code; next } !in_code' "$1"
}

# As GitHub makes them: lower case, no punctuation, hyphens for spaces, and a number on a repeat.
anchors() {
    prose "$1" | sed -nE 's/^#+ //p' | sed -E 's/\]\([^)]*\)//g; s/[^[:alnum:] _-]//g; s/ /-/g' |
        awk '{ name = tolower($0); repeat = seen[name]++; print name (repeat ? "-" repeat : "") }'
}

links=0 broken=0
for page in "$@"; do
    for link in $(prose "$page" | grep -oE '\]\([^) ]+\)' | sed -E 's/^..//; s/.$//; /^https?:/d'); do
        links=$((links + 1))
        file=${page%/*}/${link%%#*}
        [[ $link != '#'* ]] || file=$page
        if [[ ! -e $file ]] || { [[ $link == *'#'* ]] && ! grep -qFx -- "${link#*#}" <(anchors "$file"); }; then
            echo "$page: broken link to $link"
            broken=$((broken + 1))
        fi
    done
done
echo "$broken of $links links are broken"
((links > 0 && broken == 0))
