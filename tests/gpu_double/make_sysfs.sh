#!/usr/bin/env bash
# make_sysfs.sh MACHINE: writes into ./sys what Linux would show of one of the double's machines.
# A NIC's file "truth" is for the double alone: see `nic` in verbs.c.
set -euo pipefail

# put FILE LINE...
put() {
    [ -d "${1%/*}" ] || mkdir -p "${1%/*}"
    printf '%s\n' "${@:2}" >"$1"
}

# add_function ROOT_PORT BUS NUMA_NODE GT_PER_S: sets `device` to its path below /sys.
add_function() {
    device=/devices/pcifffe:00/fffe:00:$1.0/fffe:$2:00.0
    put "sys$device/numa_node" "$3"
    put "sys$device/max_link_speed" "$4.0 GT/s PCIe"
    put "sys$device/current_link_width" 16
    mkdir -p sys/bus/pci/devices
    ln -s "../../..$device" sys/bus/pci/devices/
}

# Each has a root port of its own, 10 to 17.
add_gpus() {
    for gpu in {0..7}; do
        printf -v bus %02x $((0x1a + gpu))
        add_function "1$gpu" "$bus" $((gpu / 4)) 32
        [ -z "${1:-}" ] || put "sys$device/current_compute_partition" "$1"
    done
}

# add_nic NAME ROOT_PORT NUMA_NODE GBIT_PER_S LAG_PORTS MEMBERS [DATA_DIRECT_PATH]
# The port shows one member's rate, and its network interface the sum of those that may send.
nics=0
add_nic() {
    local folder=sys/class/infiniband/$1
    add_function "$2" $((60 + nics)) "$3" 32
    put "$folder/ports/1/rate" "$4 Gb/sec (4X HDR)"
    put "$folder/ports/1/gid_attrs/ndevs/0" "net$nics"
    put "sys/class/net/net$nics/speed" $(($4 * $6 * 1000))
    put "$folder/truth" "$4 $5 $6 ${7:--}"
    ln -s "../../..$device" "$folder/device"
    nics=$((nics + 1))
}

# add_kfd_link NODE INDEX NODE_TO TYPE WEIGHT MIN_MB_PER_S MAX_MB_PER_S
add_kfd_link() {
    put "sys/class/kfd/kfd/topology/nodes/$1/io_links/$2/properties" "type $4" "version_major 0" \
        "node_from $1" "node_to $3" "weight $5" "min_bandwidth $6" "max_bandwidth $7"
}

# add_kfd TARGET MB_PER_S ROW...: each row has a digit for the links from one GPU to each other.
# The CPUs come first, and the GPUs in another order than HIP's. GPUs that no link joins are listed
# as xGMI too, with a greater weight.
add_kfd() {
    local node_of=(5 4 3 2 9 8 7 6) rows=("${@:3}") nodes=sys/class/kfd/kfd/topology/nodes
    for cpu in 0 1; do
        put $nodes/$cpu/properties "cpu_cores_count 64" "simd_count 0" "location_id 0" "domain 0"
    done
    for gpu in {0..7}; do
        local node=${node_of[gpu]} index=0
        put "$nodes/$node/properties" "cpu_cores_count 0" "simd_count 1216" "io_links_count 8" \
            "gfx_target_version $1" "location_id $(((0x1a + gpu) << 8))" "domain $((0xfffe))" \
            "hive_id 17460123123123123123"
        add_kfd_link "$node" 0 $((gpu / 4)) 2 20 312 64000
        for peer in {0..7}; do
            local links=${rows[gpu]:peer:1}
            ((peer != gpu)) || continue
            add_kfd_link "$node" $((++index)) "${node_of[peer]}" 11 $((links ? 15 : 30)) \
                $((links ? $2 : 0)) $((links * $2))
        done
    done
}

mesh=(01111111 10111111 11011111 11101111 11110111 11111011 11111101 11111110)
case $1 in
bond | standby_bond | dual_port)
    add_gpus
    name=mlx5_bond members=2
    [ "$1" = bond ] || members=1
    [ "$1" != dual_port ] || name=mlx5
    add_nic ${name}_0 10 0 200 2 $members
    add_nic ${name}_1 14 1 200 2 $members
    ;;
two_networks)
    add_gpus
    for i in 0 1 10; do add_nic mlx5_$i 10 0 400 1 1; done
    for i in 2 3; do add_nic mlx5_$i 14 1 100 1 1; done
    ;;
no_switches)
    add_gpus
    add_nic mlx5_0 01 0 400 1 1
    add_nic mlx5_1 02 1 400 1 1
    ;;
data_direct)
    add_gpus
    for i in 0 1; do
        add_function $((12 + 4 * i)) 7$i $i 64
        add_nic mlx5_$i 0$((i + 1)) $i 800 1 1 "$device"
    done
    ;;
mi300x | partitioned | mi355x)
    mode=SPX target=90402
    [ "$1" != partitioned ] || mode=CPX
    [ "$1" != mi355x ] || target=90500
    add_gpus $mode
    add_kfd $target 64000 "${mesh[@]}"
    add_nic mlx5_0 10 0 400 1 1
    add_nic mlx5_1 14 1 400 1 1
    ;;
mi250x)
    add_gpus
    add_kfd 90010 50000 04100020 40010100 10042000 01400001 00200410 01004001 20001004 00010140
    ;;
no_kfd) add_gpus ;;
*) exit 2 ;;
esac
