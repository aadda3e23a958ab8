# The verbs probe between two ranks, on GPU memory, and when things go wrong.
source /tests/common.sh
run=(calibrate run --probe verbs --force --output out)
double=$BUILD/tests/gpu_double/lib
add_cable 0

echo "A low memlock limit"
exits 2 prlimit --memlock=65536 setpriv --bounding-set -ipc_lock --inh-caps -ipc_lock "${run[@]}"
says 'memlock limit is only 64 KiB; raise it with `ulimit -l unlimited`'

echo "A port that is down"
ip link set vb0 down
exits 2 "${run[@]}" --rdma-devices a0,b0
says 'the port [ab]0:1 is down; check its cable'
exits 0 calibrate run --dry-run
says 'skipped verbs: the port [ab]0:1 is down'
rdma link delete a0
rdma link delete b0

echo "A peer that never answers"
add_cable 1
shape_cable 1 loss 100%
exits 2 "${run[@]}"
says 'a1:1 gets no answer from its peer; check'

echo "GPU memory, where it registers"
shape_cable 1 rate 2mbit
for case in gpudirect:device none:host; do
    LD_LIBRARY_PATH=$double GPU_DOUBLE_FAULT=${case%:*} \
        exits 0 "${run[@]}" --max-bytes 4KiB --time-budget 10s --base dgx-h100
    says "one message +${case#*:}"
    says ",verbs,,${case#*:}," out/measurements.csv
done

echo "A port that goes down meanwhile"
rm -r out
(
    until [ -f out/measurements.csv ] && [ "$(wc -l <out/measurements.csv)" -gt 10 ]; do sleep 0.2; done
    ip link set vb1 down
) &
exits 1 "${run[@]}" --time-budget 60s
says 'the port [ab]1:1 is down; check its cable'
exits 0 calibrate fit --base out/base.yaml --output out/system.yaml out/measurements.csv

echo "Two ranks with three rails, of which one is slow"
for cable in 2 3 4; do
    add_cable $cable
    shape_cable $cable rate $((cable == 2 ? 200 : 1000))kbit
done
run+=(--max-bytes 8KiB --time-budget 45s)
exits 0 mpirun --allow-run-as-root --oversubscribe --mca plm isolated --mca oob_tcp_if_include lo \
    --mca pml ob1 --mca btl self,vader --mca mpi_yield_when_idle 1 \
    -n 1 env SLURMD_NODENAME=left "${run[@]}" --rdma-devices a2,a3,a4 : \
    -n 1 env SLURMD_NODENAME=right "${run[@]}" --rdma-devices b2,b3,b4
cat log
says 'a2:1 of left is slow'
says 'latency from left to right, one message'
says '2 rails at once, a stream both ways'
# 8 KiB take 66 ms on the rails that are kept, and 330 ms on the slow one.
awk -F, '$7 == 8192 { found++; if ($8 < 50000 || $8 > 200000) wrong++ } END { exit !found || wrong }' \
    out/measurements.csv || fail "$(cat out/measurements.csv)"
