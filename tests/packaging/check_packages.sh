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

# try_python ENVIRONMENT: its package predicts, plans, serves and checks a log.
try_python() {
    try_prediction "$1/bin/flitwise"
    "$1/bin/python" "$checkout/tests/packaging/use_package.py" "$checkout"
}

# In a later Python than the wheel was built with, and with no compiler.
check_wheel() {
    if ! command -v micromamba >/dev/null; then
        echo "Skipped: the wheel is built with conda-forge's tools, and there is no micromamba"
        return
    fi
    BUILD_DIR=$build_folder repository/scripts/wheel "$folder/dist" >wheel.log 2>&1 ||
        { tail -40 wheel.log && return 1; }
    ls dist/flitwise-*-cp310-abi3-*manylinux_2_17_*.whl dist/flitwise-*.tar.gz
    micromamba create --yes --quiet --prefix "$folder/later" --channel conda-forge python=3.13 pip
    PATH=$folder/later/bin pip install --quiet --only-binary :all: dist/*.whl
    grep -q Lesser "$folder"/later/lib/python3.13/site-packages/flitwise-*.dist-info/licenses/libcsv
    try_python "$folder/later"
}

check_git_url() {
    python3 -m venv from_git
    from_git/bin/pip install --quiet "git+$url"
    try_python from_git
    local needed
    needed=$(objdump -p from_git/bin/flitwise from_git/lib/*/site-packages/flitwise/*.so | grep NEEDED)
    [ -z "$(sed '/ lib[cm]\.so\| ld-/d' <<<"$needed")" ]
}

make_repository
shift
[ $# -gt 0 ] || set -- deb fetch_content wheel git_url
for package in "$@"; do
    echo "-- $package"
    "check_$package"
done
