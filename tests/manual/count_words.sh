#!/usr/bin/env bash
# count_words.sh LIMIT PAGE...: the pages together have fewer words, their code and tables included.
set -euo pipefail

words=$(cat "${@:2}" | wc -w)
echo "$words words; the limit is $1"
((words < $1))
