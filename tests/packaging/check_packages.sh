#!/usr/bin/env bash
# check_packages.sh BUILD_FOLDER [deb|fetch_content|wheel|git_url]...: makes each package from the
# files as they stand, committed or not, and runs the main job from it. pip needs a package index.
set -euo pipefail
build_folder=$(cd "$1" && pwd)
source "$(dirname "$0")/outside.sh"
url=file://$folder/repository

make_repository() {
    git init --quiet --initial-branch main repository
    git -C "$checkout" ls-files -z --cached --others --exclude-standard |
        tar -C "$checkout" --null --ignore-failed-read -T - -c 2>/dev/null | tar -C repository -x
    git -C repository add --all
    git -C repository -c user.name=test -c user.email=test@invalid commit --quiet -m Snapshot
}

# Unpacked and not installed, so that this machine stays as it is.
check_deb() {
    cpack --config "$build_folder/CPackConfig.cmake" -B deb >/dev/null
    says 'libyaml.*libgsl\|libgsl.*libyaml' dpkg-deb --field deb/flitwise_*.deb Depends
    dpkg-deb --extract deb/flitwise_*.deb unpacked
    try_tree "$folder/unpacked/usr"
}

# pkg-config is shown libyaml and nothing else.
check_fetch_content() {
    mkdir only_yaml
    cp "$(pkg-config --variable pcfiledir yaml-0.1)/yaml-0.1.pc" only_yaml
    PKG_CONFIG_LIBDIR=$folder/only_yaml try_with_cmake fetched -DFLITWISE_URL="$url"
    [ -z "$(find fetched -type f \( -name flitwise -o -name calibrate \))" ]
}

# try_pip ENVIRONMENT REQUIREMENT
try_pip() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet "$2"
    try_prediction "$1/bin/flitwise"
    says '^0\.00[0-9]* True$' "$1/bin/python" -c 'import flitwise, importlib.resources
system = flitwise.System("dgx-h100")
print(system.predict("all_reduce", ranks=64, bytes=1 << 30).time_s,
      importlib.resources.files(flitwise).joinpath("py.typed").is_file())'
    says '^3 all_reduce \(healthy\|degraded\)$' "$1/bin/python" -c 'import flitwise, sys
rows = flitwise.read_timings(sys.argv[1])
print(len(rows), rows[0].op, flitwise.check(sys.argv[1]).verdict)' \
        "$checkout/tests/calibrate/logs/nccl_tests.txt"
    local needed
    needed=$(objdump -p "$1/bin/flitwise" "$1"/lib/*/site-packages/flitwise/*.so | grep NEEDED)
    [ -z "$(sed '/ lib[cm]\.so\| ld-/d' <<<"$needed")" ]
}

check_wheel() {
    python3 -m venv builder
    builder/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./repository
    try_pip from_wheel wheels/flitwise-*.whl
}

check_git_url() {
    try_pip from_git "git+$url"
}

make_repository
shift
[ $# -gt 0 ] || set -- deb fetch_content wheel git_url
for package in "$@"; do
    echo "-- $package"
    "check_$package"
done
