# Sourced by the scripts here and by .ci/run. BUILD_DIR moves the build folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${BUILD_DIR:-$root/build}
jobs=$(getconf _NPROCESSORS_ONLN)

build_packages=(build-essential cmake pkg-config libyaml-dev libcsv-dev libjansson-dev check
                libgsl-dev libexpat1-dev)
# For the verbs and MPI probes of `calibrate run`.
probe_packages=(libibverbs-dev libopenmpi-dev openmpi-bin)

as_root() {
    if [ "$(id -u)" -eq 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "That needs root, and there is no sudo. Install them as root, then run this again." >&2
        return 1
    fi
}

# Installs those of the named Debian packages that are missing, saying so first.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. If the build fails, install the equivalents of: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing missing packages with apt-get: ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE_OPTION]...
configure() {
    cmake -S "$root" -B "$@" -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF
}

# build FOLDER [BUILD_OPTION]...
build() {
    echo "Building in $1"
    cmake --build "$@" --parallel "$jobs"
}

# run_tests FOLDER [CTEST_OPTION]...
run_tests() {
    ctest --test-dir "$@" --parallel "$jobs" --output-on-failure --no-tests=error
}
