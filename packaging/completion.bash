# Bash completion for flitwise and calibrate. Commands, flags and systems come from the programs.

_flitwise_values() {
    case $1 in
    --system | --base | show) flitwise list --format csv 2>/dev/null | sed '1d; s/,.*//' ;;
    list) echo systems links accelerators libraries kernels frameworks engines ;;
    --kind) echo system link accelerator library kernel framework engine ;;
    --by) echo run system op band evidence kernel ;;
    --probe) echo cuda hip nccl rccl verbs mpi ;;
    --*[!a-z0-9-]*) ;;
    # The help has a table of a flag's choices, or lists them as a|b|c in the flag's own lines.
    --*) "$2" "${COMP_WORDS[1]}" --help 2>/dev/null | awk -v flag="$1" '
        /^[^ ]/ { in_table = $0 == "Choices for " flag ":" }
        /^[^ ]|^  --/ { in_entry = $1 == flag }
        in_table && /^  [^ ]/ { print $1 }
        in_entry { for (i = 1; i <= NF; i++) if (gsub(/\|/, " ", $i)) print $i }' ;;
    esac
}

# Where nothing matches, bash goes on to file names.
_flitwise() {
    local program=${1/#\~\//$HOME/} typed=$2 previous=$3 words
    [ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [ "$COMP_CWORD" -eq 1 ]; then
        words="--help --version $("$program" --help | sed -n '/^Commands:/,$s/^  \([a-z]*\) .*/\1/p')"
    elif [[ $typed == -* ]]; then
        words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z0-9-]*\).*/\1/p')
    else
        words=$(_flitwise_values "$previous" "$program")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _flitwise flitwise calibrate
