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

# random_profile SEED: overlapping tasks on three devices, in eight steps of 1000 ns, under
# ranges on two threads. No two rows share a launch, nor two ranges a begin.
random_profile() {
	awk -v seed="$1" '
	function below(bound) { seed = (seed * 16807 + 1) % 2147483647; return int(seed / 7) % bound }
	function row(type, members) { printf "%d {\"type\":\"%s\",\"pid\":1,%s}\n", below(1000000), type, members }
	BEGIN {
		split("compute compute communication memory", kinds)
		split("operator annotation api", roles)
		for (step = 0; step < 8; step++)
			row("span", sprintf("\"name\":\"step %d\",\"role\":\"step\",\"tid\":1,\"begin_ns\":%d,\"end_ns\":%d",
				step, step * 1000, step * 1000 + 1000))
		for (at = 0; at < 8000; at += 1 + below(120))
			row("span", sprintf("\"name\":\"r%d\",\"role\":\"%s\",\"tid\":%d,\"begin_ns\":%d,\"end_ns\":%d",
				below(9), roles[1 + below(3)], 1 + below(2), at, at + below(300)))
		for (at = 200; at < 8300; at += 1 + below(80))
			row("task", sprintf("\"kernel\":\"k%d\",\"kind\":\"%s\",\"device\":%d,\"tid\":%d,\"dispatch_ns\":%s," \
				"\"launch_ns\":%d,\"terminate_ns\":%d", below(5), kinds[1 + below(4)], below(3), 1 + below(2),
				at > 2000 && below(10) == 0 ? "null" : at - below(100), at, at + below(150)))
	}' | sort -n | cut -d ' ' -f 2-
}

# by_sql PROFILE QUERY: over the tables task and span, and `tick`, each nanosecond up to 9000.
by_sql() {
	local column columns=
	for column in type kernel kind name role device tid dispatch_ns launch_ns terminate_ns begin_ns end_ns; do
		columns+="${columns:+,} value ->> '$column' as ${column%_ns}_"
	done
	jq -s . "$1" >"$BATS_TEST_TMPDIR/rows.json"
	sqlite3 -csv :memory: "
		create table row as select $columns from json_each(cast(readfile('$BATS_TEST_TMPDIR/rows.json') as text));
		create table task as select * from row where type_ = 'task';
		create table span as select * from row where type_ = 'span';
		create table tick as select value as t from generate_series(0, 9000);
		create unique index ticks on tick(t);
		$2" | tr -d '\r"'
}

# as_csv COLUMNS COMMAND...: those columns, in that order, without the heading.
as_csv() {
	xtop "${@:2}" --format csv --columns "$1" -o "$BATS_TEST_TMPDIR/answer.csv" &&
		tail -n +2 "$BATS_TEST_TMPDIR/answer.csv" | tr -d '\r"'
}
