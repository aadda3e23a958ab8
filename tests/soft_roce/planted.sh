# The verbs probe and the fit must recover a planted 1 ms and 100 Mbit/s within 5%, with streams on
# 8 queue pairs.
source /tests/common.sh
add_cable 0
shape_cable 0 delay 1ms rate 100mbit

exits 0 calibrate run --probe verbs --max-bytes 256KiB --time-budget 4s --output out
cat log
says 'a0 +1 +active +Ethernet .* 4 KiB'
says 'one message +host'

predicted_us() {
    flitwise predict --system out/system.yaml --set library=ideal --op p2p --ranks 2 --nodes 2 \
        --bytes "$1" --format json | sed -n 's/.*"predicted_us": \([^,]*\),.*/\1/p'
}

# near NAME VALUE PLANTED
near() {
    echo "$1: $2, for a planted $3"
    awk "BEGIN { exit !($2 > 0.95 * $3 && $2 < 1.05 * $3) }" || fail "$1 is not within 5%"
}

latency_us=$(predicted_us 8)
near 'The fitted latency in us' "$latency_us" 1000
near 'The fitted rate in Mbit/s' "$(awk "BEGIN { print 8e8 / ($(predicted_us 100MB) - $latency_us) }")" 100
# A batch holds only a few larger messages at this rate, and its last acknowledgement then waits
# behind the other direction's data.
for mode in stream duplex; do
    near "The $mode rate in Mbit/s" \
        "$(awk -F, -v mode=$mode '$10 == mode && $7 == 32768 && $16 == 8 { print 8 * $7 / $8 }' out/measurements.csv)" 100
done
