#!/usr/bin/env bash
# check_padding.sh HEADER: no struct ends in padding, and no field added since the first release has
# padding before it. Padding holds garbage: a field that moved into it would read that garbage from
# an old caller, and an old library would take a new caller's garbage for a field that is set.
set -euo pipefail
first_release=$(dirname "$0")/released/0.1/flitwise/model.h

# compile HEADER [FLAG]... Clang lays out, and so warns of, only the structs that are used.
compile() {
    sed -n 's/^typedef struct \(.*\) {$/\1 a_\1;/p' "$1" |
        LC_ALL=C "${CC:-cc}" -ffreestanding -S -o - -Wpadded -include "$@" -x c - 2>&1 >/dev/null
}
padding() {
    compile "$@" | sed -n 's/.*warning: padding/padding/p'
}

# On x86 the last two give the layouts of i386, and of 32-bit machines that align doubles, as Arm does.
for flags in "" "-m32" "-m32 -malign-double"; do
    if [ -n "$flags" ] && ! compile "$first_release" $flags >/dev/null; then
        echo "Not checked: the compiler does not take $flags"
        continue
    fi
    released=$(padding "$first_release" $flags)
    [ -n "$released" ]
    if ! diff <(grep -v "alignment boundary" <<<"$released") <(padding "$1" $flags); then
        compile "$1" $flags
        echo "Reorder the new fields, or fill the gap with a member named reserved (flags: $flags)"
        exit 1
    fi
done
