# Bash completion for flitwise and calibrate. Commands, flags and systems come from the programs.

_flitwise_values() {
    case $1 in
    --system | --base | show) flitwise list --format csv 2>/dev/null | sed '1d; s/,.*//' ;;
    list) echo systems links accelerators libraries ;;
    --kind) echo system link accelerator library ;;
    --format) echo table csv json ;;
    --by) echo run system op band ;;
    --op) echo all_reduce all_gather reduce_scatter alltoall broadcast reduce gather scatter \
        sendrecv p2p ;;
    --algorithm) echo ring tree nvls nvls_tree direct hierarchical halving_doubling pat sharp \
        torus fan_out ;;
    --protocol) echo ll ll128 simple ;;
    --datatype) echo bf16 fp16 fp32 fp64 fp8 int8 int32 int64 ;;
    --launch) echo eager graph ;;
    --precision) echo bf16 fp16 fp8 ;;
    --recompute) echo none selective full ;;
    --attention) echo flash plain ;;
    --zero) echo 0 1 3 ;;
    --overlap | --sequence-parallel | --fp8-dispatch) echo on off ;;
    --cp-exchange) echo ring alltoall ;;
    --dispatch) echo alltoall fan_out ;;
    --probe) echo cuda nccl verbs mpi ;;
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
        words=$(_flitwise_values "$previous")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

complete -o default -F _flitwise flitwise calibrate
