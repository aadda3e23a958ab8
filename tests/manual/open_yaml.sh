#!/usr/bin/env bash
# Each YAML block of the page is a system that can be asked.
source "$(dirname "$0")/reader.sh"

files=$(blocks yaml)
for file in $files; do
    flitwise predict --system "$file" --op all_reduce --ranks 4 --bytes 1GiB
done
