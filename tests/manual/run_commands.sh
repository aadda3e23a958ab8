#!/usr/bin/env bash
# Each command in the page's console blocks succeeds, and prints each line that is shown under it.
# MPIRUN, if set, is Open MPI's.
source "$(dirname "$0")/reader.sh"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

mkdir logs
flitwise predict --system dgx-h100 --op all_reduce --ranks 16 --format csv |
    sed '1s/predicted_us/time_us/' | cut -d, -f1-6 >logs/sweep.csv
cp "$checkout/tests/calibrate/logs/nccl_tests.txt" all_reduce.log

run_block() {
    local line
    while IFS= read -r line; do
        if [[ $line == '$ '* ]]; then
            echo "$line"
            bash -o pipefail -c "${line#'$ '}" </dev/null >output
        elif [[ -n $line && $line != ... ]] && ! grep -qFx -- "$line" output; then
            printf 'The page shows\n%s\nbut the command printed\n' "$line"
            cat output
            return 1
        fi
    done <"$1"
}

files=$(blocks console)
for file in $files; do
    if [ -z "${MPIRUN:-}" ] && grep -q '^\$ mpirun' "$file"; then
        echo "Skipped $file: it needs Open MPI, and a build without sanitizers"
    else
        run_block "$file"
    fi
done
