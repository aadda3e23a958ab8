#!/usr/bin/env bash
# check_install.sh LIBRARY_BUILD_FOLDER C_PROGRAM [SANITIZERS]: installs the library, and builds
# against it as an outside user would. CMAKE and CC name the tools.
set -euo pipefail
if [ -n "${3:-}" ]; then
    echo "Skipped: an outside program cannot link a library built with sanitizers ($3)"
    exit 77
fi
here=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

"$CMAKE" --install "$1" --prefix "$folder/prefix" >/dev/null
PKG_CONFIG_PATH=$(dirname "$(find "$folder/prefix" -name flitwise.pc)")
LD_LIBRARY_PATH=$(dirname "$PKG_CONFIG_PATH")
export PKG_CONFIG_PATH LD_LIBRARY_PATH
read -ra shared <<<"$(pkg-config --cflags --libs flitwise)"
read -ra static <<<"$(pkg-config --static --cflags --libs flitwise)"
strict=(-Wall -Wextra -Wpedantic -Werror)

"$CC" -std=c11 "${strict[@]}" "$2" "${shared[@]}" -o shared
"$CC" -std=c11 "${strict[@]}" "$2" "${static[@]/#-lflitwise/-l:libflitwise.a}" -o static
./shared | grep 'bus bandwidth'
diff <(./shared) <(env -u LD_LIBRARY_PATH ./static)

"${CXX:-c++}" -std=c++11 "${strict[@]}" "$here/consumer/main.cpp" "${shared[@]}" -o from_cpp
[ "$(./from_cpp)" = "$(pkg-config --modversion flitwise)" ]

"$CMAKE" -S "$here/consumer" -B consumer -DCMAKE_PREFIX_PATH="$folder/prefix" >/dev/null
"$CMAKE" --build consumer >/dev/null
consumer/consumer
