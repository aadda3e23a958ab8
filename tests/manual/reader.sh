# Sourced by the checks here, which take PAGE BUILD_FOLDER. It makes a reader's folder, with the
# files that the manual names, and works there.
set -euo pipefail

page=$1
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
PATH=$2/bin:$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$checkout"/tests/cli/data/* "$checkout"/examples/plan/*.{json,csv} .
cp -r "$checkout/examples" examples
ln -s "$2" build

# blocks LANGUAGE: writes each of the page's blocks of that language to a file, and lists them.
# It fails if there is none.
blocks() {
    awk -v language="$1" '/^```$/ { file = "" } file { print >file }
        $0 == "```" language { file = sprintf("line-%03d.%s", NR, language) }' "$page"
    find . -maxdepth 1 -name "line-*.$1" | sort | grep .
}
