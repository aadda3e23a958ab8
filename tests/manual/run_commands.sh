#!/usr/bin/env bash
# Runs a page as its reader would, in one shell, and compares the page with what came out.
# - Each command of a console block succeeds, unless `echo $?` follows it, and prints the lines
#   that are shown under it, in that order. The output of --help is shown whole.
# - A C block that starts with /* NAME.c */ is saved under that name.
# - An image ![TITLE: ...](NAME.svg) is the first chart of that title in NAME.html, which a command
#   has written.
# With REFRESH=1 it rewrites the page and its charts instead. MPIRUN, if set, is Open MPI's.
source "$(dirname "$0")/reader.sh"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export PKG_CONFIG_PATH=$folder

mkdir logs
flitwise predict --system dgx-h100 --op all_reduce --ranks 16 --format csv |
    sed '1s/predicted_us/time_us/' | cut -d, -f1-6 >logs/sweep.csv
cp "$checkout/tests/calibrate/logs/nccl_tests.txt" all_reduce.log
cat >flitwise.pc <<END
Name: flitwise
Description: The build folder, as if it were installed
Version: 0
Cflags: -I$checkout/lib/include -Wall -Werror
Libs: -L$2/lib -Wl,-rpath,$2/lib -lflitwise
END

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

# Its status is the last command's, for `echo $?` to print.
restore_status() {
    return "$status"
}

# run_command COMMAND SHOWN_LINES: prints those lines as they are today.
run_command() {
    [[ $status == 0 || $1 == 'echo $?' ]] || fail "$last failed:" "$(<"$folder/output")"
    last=$1
    set +e
    restore_status
    eval "$1" </dev/null >"$folder/output" 2>&1
    status=$?
    set -e
    if [[ $1 == *' --help' ]]; then
        cat "$folder/output"
        return
    fi
    printf '%s' "$2" | awk -v output="$folder/output" -f "$checkout/tests/manual/shown_lines.awk" ||
        fail "$1 printed:" "$(<"$folder/output")"
}

# run_block LINE...
run_block() {
    local command shown status=0 last
    while (($#)); do
        [[ $1 == '$ '* ]] || fail "A console block starts with a command, not with: $1"
        command=${1#'$ '}
        while [[ $1 == *\\ ]]; do
            shift
            command+=$'\n'$1
        done
        shift
        shown=
        while (($#)) && [[ $1 != '$ '* ]]; do
            shown+=$1$'\n'
            shift
        done
        printf '$ %s\n' "$command"
        run_command "$command" "$shown"
    done
    ((status == 0)) || fail "$last failed:" "$(<"$folder/output")"
}

# end_block LANGUAGE LINE...
end_block() {
    local language=$1
    shift
    if [[ $language == c && $1 =~ ^/\*\ ([a-z_]+\.c)\ \*/$ ]]; then
        printf '%s\n' "$@" | tee "${BASH_REMATCH[1]}"
    elif [[ $language != console ]]; then
        printf '%s\n' "$@"
    elif [[ $1 == '$ mpirun '* && -z ${MPIRUN:-} || $1 == '$ cc '* && -n ${SANITIZED:-} ]]; then
        echo "Skipped, for want of Open MPI or of a build without sanitizers: $1" >&2
        printf '%s\n' "$@"
    else
        run_block "$@"
    fi
}

run_page() {
    local line language block
    while IFS= read -r line; do
        printf '%s\n' "$line"
        [[ $line == '```'* ]] || continue
        language=${line#'```'}
        block=()
        while IFS= read -r line && [[ $line != '```' ]]; do
            block+=("$line")
        done
        end_block "$language" "${block[@]}"
        echo '```'
    done <"$page"
}

# compare FILE_IN_THE_MANUAL FILE_OF_TODAY
compare() {
    if [ -n "${REFRESH:-}" ]; then
        cmp -s "$1" "$2" || cp "$2" "$1"
    elif ! diff -u "$1" "$2" | head -60; then
        fail "$1 is out of date. If the change is meant, run scripts/refresh_manual."
    fi
}

# draw_chart NAME TITLE
draw_chart() {
    local report
    report=$(find "$folder" -name "$1.html" | grep .) || fail "No command writes $1.html"
    sed -n "/<svg .*aria-label='$2/,\$ { s/.* xmlns=/<svg xmlns=/; s|</svg>.*|</svg>|; p; \|</svg>|q }" \
        "$report" | grep . || fail "$1.html has no chart called $2"
}

run_page >"$folder/page"
compare "$page" "$folder/page"
sed -nE 's/^!\[([^]:]*).*\]\((.*)\.svg\)$/\2 \1/p' "$page" | while read -r chart title; do
    draw_chart "${chart##*/}" "$title" >"$folder/chart"
    compare "${page%/*}/$chart.svg" "$folder/chart"
done
