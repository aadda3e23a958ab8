# Sourced by the scripts that run in the guest.
set -euo pipefail

# add_cable N: joins the new RDMA devices aN and bN. Two queue pairs of one device would bypass it.
add_cable() {
    ip -batch - <<END
link add va$1 address 02:00:00:00:0$1:01 mtu 4200 type veth peer name vb$1 address 02:00:00:00:0$1:02 mtu 4200
addr add 192.0.2.$((4 * $1 + 1))/30 dev va$1
addr add 192.0.2.$((4 * $1 + 2))/30 dev vb$1
link set va$1 up
link set vb$1 up
neigh add 192.0.2.$((4 * $1 + 2)) lladdr 02:00:00:00:0$1:02 dev va$1
neigh add 192.0.2.$((4 * $1 + 1)) lladdr 02:00:00:00:0$1:01 dev vb$1
END
    for end in "a$1" "b$1"; do
        echo 1 >"/proc/sys/net/ipv4/conf/v$end/accept_local"
        rdma link add "$end" type rxe netdev "v$end"
    done
}

# shape_cable N NETEM_OPTION...: the same each way.
shape_cable() {
    for end in "va$1" "vb$1"; do
        tc qdisc replace dev "$end" root netem limit 10000 "${@:2}"
    done
}

fail() {
    echo "FAILED: $*"
    cat log
    exit 1
}

# exits STATUS COMMAND...: its output goes to the file "log".
exits() {
    local status=0
    "${@:2}" >log 2>&1 </dev/null || status=$?
    [ "$status" = "$1" ] || fail "status $status, not $1, from: ${*:2}"
}

# says PATTERN [FILE]
says() {
    grep -qE -- "$1" "${2:-log}" || fail "no '$1' in ${2:-log}"
}
