# shellcheck shell=bash
# Profiles for the tests of kernels, steps and gaps, as JSON Lines.

# task KERNEL DISPATCH LAUNCH TERMINATE [MEMBERS]: on device 0, from thread 1 of process 1.
task() {
	printf '{"type":"task","kernel":"%s","dispatch_ns":%s,"launch_ns":%s,"terminate_ns":%s' "${@:1:4}"
	printf ',"device":0,"pid":1,"tid":1%s}\n' "${5:+,$5}"
}

# span NAME ROLE BEGIN END [MEMBERS]
span() {
	printf '{"type":"span","name":"%s","role":"%s","begin_ns":%s,"end_ns":%s' "${@:1:4}"
	printf ',"pid":1,"tid":1%s}\n' "${5:+,$5}"
}

# training LOAD...: a step for each argument. The loader takes that many milliseconds, and 1 ms
# later a kernel is dispatched, which waits 1 ms and runs for 48. The step ends with it.
training() {
	local ms=1000000 now=0 step=0 load ready end
	for load; do
		ready=$((now + load * ms)) end=$((ready + 50 * ms))
		span "step $((++step))" step "$now" "$end"
		span train_step annotation "$((now + 10))" "$((end - 10))"
		span loader annotation "$((now + 10))" "$((ready + 10))"
		span sleep api "$((now + 20))" "$ready"
		span matmul operator "$((ready + 10))" "$((ready + 2 * ms))"
		task gemm "$((ready + ms))" "$((ready + 2 * ms))" "$end"
		now=$end
	done
	span epoch annotation 0 "$now"
}

# answer JQ-FILTER COMMAND...: the filter's compact result over the command's JSON.
answer() {
	xtop "${@:2}" --json >"$BATS_TEST_TMPDIR/answer.json" && jq -c "$1" "$BATS_TEST_TMPDIR/answer.json"
}

# as_csv COLUMNS COMMAND...: those columns, in that order, without the heading.
as_csv() {
	xtop "${@:2}" --format csv --columns "$1" -o "$BATS_TEST_TMPDIR/answer.csv" &&
		tail -n +2 "$BATS_TEST_TMPDIR/answer.csv" | tr -d '\r"'
}
