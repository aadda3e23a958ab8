# Not a test: prints perftest's figures and the probe's, on one cable.
source /tests/common.sh
add_cable 0

# pair PROGRAM OPTION...
pair() {
    "$@" -x 1 -F -d b0 >/dev/null &
    sleep 5
    "$@" -x 1 -F -d a0 127.0.0.1 | grep -A1 '#bytes'
    wait
}

# ib_write_lat spins in two processes, so on one processor it would time the scheduler. And by the
# real clock the emulator is too slow for the faster cable.
if [ "$(nproc)" = 1 ]; then
    shape_cable 0 delay 1ms rate 100mbit
    budget=4s
else
    shape_cable 0 delay 5ms rate 20mbit
    budget=60s
    pair ib_write_lat -s 8 -n 200
    pair ib_write_lat -s 65536 -n 50
fi
pair ib_write_bw -s 65536 -n 100 -t 8
exits 0 calibrate run --probe verbs --max-bytes 64KiB --time-budget $budget --output out
awk -F, '$7 == 8 || $7 == 65536 { print $7 " B, " ($10 ? $10 : "single") ": " $8 " us" }' out/measurements.csv
