# Bash completion for flitwise and calibrate. Commands, flags and systems come from the programs.

_flitwise_values() {
    case $1 in
    --system | --base | show) flitwise list --format csv 2>/dev/null | sed '1d; s/,.*//' ;;
    list) echo systems links accelerators libraries ;;
    --kind) echo system link accelerator library ;;
    --format) echo table csv json ;;
    --by) echo run system op band evidence ;;
    --probe) echo cuda hip nccl rccl verbs mpi ;;
    --*[!a-z0-9-]*) ;;
    # The help has a table of a flag's words, or lists them at the end of the flag's line.
    --*) "$2" "${COMP_WORDS[1]}" --help 2>/dev/null |
        sed -n "/^Words for $1:/,/^$/s/^  \([^ ]*\).*/\1/p; /^  $1 .*|/{s/.*: //; s/|/ /gp}" ;;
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
