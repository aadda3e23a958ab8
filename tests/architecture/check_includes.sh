#!/usr/bin/env bash
# Usage: check_includes.sh ROOT
# Fails if modules include each other in a cycle, or if a folder includes one that it may not use.
# A module is a .c file with the .h of the same name.
set -euo pipefail
cd "$1"

# A folder may include its own headers, and those of the folders on earlier lines.
layers='lib/include
models
models/fabric
models/collective
models/transformer
models/training models/serving
lib
measure
cli python
calibrate'

# Where the build looks for a header, after the including file's folder and its top folder.
include_paths='. models lib lib/include cli'

# Prints "INCLUDER INCLUDED" for each pair of modules.
list_includes() {
    find models lib measure cli python calibrate -name '*.[ch]' | awk -v paths="$include_paths" '
        function module(path) { return substr(path, 1, length(path) - 2) }
        { exists[$0] }
        END {
            for (file in exists) {
                folder = file
                sub(/\/[^\/]*$/, "", folder)
                top = substr(file, 1, index(file, "/") - 1)
                count = split(folder " " top " " paths, roots, " ")
                while ((getline line < file) > 0) {
                    if (line !~ /^# *include *("|<flitwise\/)/)
                        continue
                    split(line, quoted, /["<>]/)
                    for (i = 1; i <= count; i++) {
                        header = (roots[i] == "." ? "" : roots[i] "/") quoted[2]
                        if (header in exists)
                            break
                    }
                    if (i > count) {
                        print file ": cannot find " quoted[2] > "/dev/stderr"
                        failed = 1
                    } else if (module(header) != module(file)) {
                        print module(file), module(header)
                    }
                }
                close(file)
            }
            exit failed
        }'
}

check_layers() {
    awk -v layers="${layers//$'\n'/,}" '
        function folder_of(path) {
            while (!(path in layer) && sub(/\/[^\/]*$/, "", path)) {}
            return path
        }
        BEGIN {
            for (line = split(layers, lines, ","); line > 0; line--)
                for (i = split(lines[line], folders, " "); i > 0; i--)
                    layer[folders[i]] = line
        }
        folder_of($1) != folder_of($2) && layer[folder_of($2)] >= layer[folder_of($1)] {
            print $1 " includes " $2 ", but " folder_of($1) " may not use " folder_of($2)
            failed = 1
        }
        END { exit failed }'
}

includes=$(list_includes)
status=0
tsort <<<"$includes" >/dev/null || status=1 # it prints the modules of each cycle
check_layers <<<"$includes" || status=1
exit $status
