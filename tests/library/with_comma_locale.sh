#!/usr/bin/env bash
# with_comma_locale.sh COMMAND...: runs it where the locale "comma" exists. Few machines have a
# locale with a decimal comma installed, so this builds one.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
{
    printf '<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n'
    for code in {0..127}; do printf '<U%04X> /x%02x\n' "$code" "$code"; done
    echo 'END CHARMAP'
} >"$folder/ascii"
printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep "."' 'grouping 3' 'END LC_NUMERIC' \
    >"$folder/source"

# It warns, and so fails, about the categories that are left out.
localedef --quiet --force -f "$folder/ascii" -i "$folder/source" "$folder/comma" || true
if [ ! -f "$folder/comma/LC_NUMERIC" ]; then
    echo "Skipped: localedef cannot build a locale here"
    exit 77
fi
LOCPATH=$folder "$@"
