# Not a test: prints perftest's figures and the probe's, on one cable.
source /tests/common.sh
add_cable 0
shape_cable 0 delay 5ms rate 20mbit

# pair PROGRAM OPTION...
pair() {
    "$@" -x 1 -F -d b0 >/dev/null &
    sleep 5
    "$@" -x 1 -F -d a0 127.0.0.1 | grep -A1 '#bytes'
    wait
}

pair ib_write_lat -s 8 -n 200
pair ib_write_lat -s 65536 -n 50
pair ib_write_bw -s 65536 -n 200 --report_gbits -t 8
exits 0 calibrate run --probe verbs --max-bytes 64KiB --time-budget 60s --output out
awk -F, '$7 == 8 || $7 == 65536 { print $7 " B, " ($10 ? $10 : "single") ": " $8 " us" }' out/measurements.csv
