# Sourced by the checks here, which work in an empty folder outside the checkout.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
set -o errtrace
cd "$folder"
cp -r "$checkout/tests/packaging/consumer" "$checkout/examples/predict.c" .
mv predict.c consumer/

# says PATTERN COMMAND...: the command succeeds, and prints a line that matches.
says() {
    local output
    output=$("${@:2}")
    grep -- "$1" <<<"$output"
}

try_prediction() {
    says 'Time  *[0-9.]* ms' "$1" predict --system "${2:-dgx-h100}" --op all_reduce --ranks 64 \
        --bytes 1GiB
}

# try_with_cmake BUILD_FOLDER [CMAKE_OPTION]...
try_with_cmake() {
    "${CMAKE:-cmake}" -S consumer -B "$@" >/dev/null
    "${CMAKE:-cmake}" --build "$1" --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
    says 'bus bandwidth' "$1/from_c"
    says 'bus bandwidth' "$1/from_c_static"
    says '^[0-9.]*$' "$1/from_cpp"
}

try_with_pkg_config() {
    local shared static strict=(-Wall -Wextra -Wpedantic -Werror)
    local -x PKG_CONFIG_PATH LD_LIBRARY_PATH
    PKG_CONFIG_PATH=$(dirname "$(find "$1" -name flitwise.pc)")
    LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
    read -ra shared <<<"$(pkg-config --cflags --libs flitwise)"
    read -ra static <<<"$(pkg-config --static --cflags --libs flitwise)"
    "${CC:-cc}" -std=c11 "${strict[@]}" consumer/predict.c "${shared[@]}" -o shared
    "${CC:-cc}" -std=c11 "${strict[@]}" consumer/predict.c \
        "${static[@]/#-lflitwise/-l:libflitwise.a}" -o static
    "${CXX:-c++}" -std=c++11 "${strict[@]}" consumer/main.cpp "${shared[@]}" -o from_cpp
    says 'bus bandwidth' ./shared
    says 'NEEDED.*libflitwise\.so\.0' objdump -p shared
    says 'bus bandwidth' env -u LD_LIBRARY_PATH ./static
    says "^$(pkg-config --modversion flitwise)$" ./from_cpp
}

# completions WORD...: what bash offers for the last word.
completions() {
    COMP_WORDS=("$@")
    COMP_CWORD=$(($# - 1))
    _flitwise "$1" "${*: -1}" "${*: -2:1}"
    printf '%s\n' "${COMPREPLY[@]}"
}

try_commands() {
    local -x PATH=$1/bin:$PATH
    cp "$1/share/flitwise/hwdb/systems/dgx-h100.yaml" copied.yaml
    try_prediction flitwise copied.yaml
    says '^time_us\|,time_us' calibrate import "$checkout/tests/calibrate/logs/nccl_tests.txt"
    says '^\.BI .-.-ranks' zcat -f "$1"/share/man/man1/flitwise.1*
    says '^\.SS fit' zcat -f "$1"/share/man/man1/calibrate.1*
    source "$1/share/bash-completion/completions/calibrate"
    says '^predict$' completions flitwise pr
    says '^--base$' completions calibrate fit --b
    says '^all_reduce$' completions flitwise predict --op all
    says '^megatron$' completions flitwise plan --framework m
    says '^dgx-h100$' completions flitwise predict --system dgx
}

try_tree() {
    try_commands "$1"
    try_with_pkg_config "$1"
    try_with_cmake "$(mktemp -d -p .)" -DCMAKE_PREFIX_PATH="$1"
}
