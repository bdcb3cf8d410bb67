#!/usr/bin/env bash
# Reading a PyTorch trace: speed against DuckDB, and memory and time as the trace grows.
# The larger traces are piped in, so they need no room on disk.
# shellcheck source=tests/bench/common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"

megabytes=${XTOP_BENCH_MEGABYTES:-500}
trace=trace-$megabytes.json
need_duckdb
made "$trace" gen-trace "$megabytes"
made "$trace.gz" gzip -c "$trace"

map_totals() {
	jq -r '.duration.device | "\(.count) \(.total_ns)"' "$answer"
}

# against_duckdb FILE MAP-CPU-RATIO KERNELS-WALL-RATIO
against_duckdb() {
	measure "DuckDB, totals by kernel, $1" "TRACE=$1 duckdb -csv -noheader -f '$BENCH/json.sql'"
	local peer_cpu=$cpu peer_wall=$wall totals
	totals=$(awk -F, '{ count += $(NF - 1); ns += $NF } END { printf "%d %.0f", count, ns }' "$answer")

	measure "xtop map $1" "xtop map --json $1"
	agree 'tasks and device time' "$(map_totals)" "$totals"
	target "share of DuckDB's CPU time" "$cpu / $peer_cpu" "1 / $2"
	target 'peak MB' "$peak" 128

	measure "xtop kernels $1" "xtop kernels --json --limit 0 $1"
	agree 'tasks and device time' \
		"$(jq -r '"\(map(.count) | add) \(map(.total_ns) | add)"' "$answer")" "$totals"
	target "share of DuckDB's wall time" "$wall / $peer_wall" "1 / $3"
}

# piped MEGABYTES MODE: the generator runs outside the measured command, behind a named pipe.
piped() {
	local fifo=trace.$$.fifo
	mkfifo "$fifo"
	gen-trace "$1" ${2:+"$2"} >"$fifo" 2>"$fifo.totals" &
	RUNS=1 measure "xtop map, $1 MB${2:+, $2}" "xtop map --json - <$fifo"
	wait $!
	agree 'tasks and device time' "$(map_totals)" "$(<"$fifo.totals")"
	rm "$fifo" "$fifo.totals"
	target 'peak MB' "$peak" 128
}

against_duckdb "$trace" 5 8
against_duckdb "$trace.gz" 4 6

for mode in '' launches-first distinct-names; do
	piped "$megabytes" "$mode"
	small_user=$user
	piped $((10 * megabytes)) "$mode"
	target 'growth of user time, for ten times the input' "$user / $small_user" 12
done
finish
