#!/usr/bin/env bash
# Reading a PyTorch trace: speed against DuckDB, and memory and time in awkward orders.
# shellcheck source=tests/bench/common.bash
source "${BASH_SOURCE[0]%/*}/common.bash"

megabytes=${XTOP_BENCH_MEGABYTES:-500}
need_duckdb

map_totals() {
	jq -r '.duration.device | "\(.count) \(.total_ns)"' "$answer"
}

# against_duckdb FILE KERNELS-SPEED-UP [MAP-SPEED-UP]
against_duckdb() {
	local peer=("DuckDB, totals by kernel, $1" "TRACE=$1 duckdb -csv -noheader -f '$BENCH/json.sql'")
	versus "${peer[@]}" "xtop kernels $1" "xtop kernels --json $1"
	agree 'counts and totals' "$(jq -r '.[] | "\(.count) \(.total_ns)"' "$answer" | sort | cksum)" \
		"$(awk -F, '{ print $(NF - 1), $NF }' "$peer_answer" | sort | cksum)"
	target "share of DuckDB's wall time" "$wall_ratio" "1 / $2"
	target "share of DuckDB's CPU time" "$cpu_ratio" '1 / 5'

	versus "${peer[@]}" "xtop map $1" "xtop map --json $1"
	agree 'tasks and device time' "$(map_totals)" \
		"$(awk -F, '{ count += $(NF - 1); ns += $NF } END { printf "%d %.0f", count, ns }' "$peer_answer")"
	[[ -z ${3-} ]] || target "share of DuckDB's CPU time" "$cpu_ratio" "1 / $3"
	target 'peak MB' "$peak" 128
}

# trace NAME GENERATOR [MAP-SPEED-UP FROM-GZIP]
trace() {
	local file=$1-$megabytes.json
	made "$file" "$2" "$megabytes"
	made "$file.gz" gzip -c "$file"
	against_duckdb "$file" 8 "${3-}"
	against_duckdb "$file.gz" 6 "${4-}"
}

# piped MEGABYTES MODE: the generator runs outside the measured command, behind a named pipe.
piped() {
	local fifo=trace.$$.fifo
	mkfifo "$fifo"
	gen-trace "$1" "$2" >"$fifo" 2>"$fifo.totals" &
	RUNS=1 measure "xtop map, $1 MB, $2" "xtop map --json - <$fifo"
	wait $!
	agree 'tasks and device time' "$(map_totals)" "$(<"$fifo.totals")"
	rm "$fifo" "$fifo.totals"
	target 'peak MB' "$peak" 128
}

# The targets for map are set on a real trace, repeated. In the generated one the device waits for
# every task, so map has a culprit to find for each.
repeater=${XTOP_SHARED:-$BENCH/../../../shared}/tools/big-trace
if [[ -x $repeater ]]; then
	trace real "$repeater" 5 4
else
	echo '  skipped: the real trace is not in ../shared, nor in XTOP_SHARED'
fi
trace trace gen-trace

for mode in launches-first distinct-names; do
	piped "$megabytes" "$mode"
	small_user=$user
	piped $((10 * megabytes)) "$mode"
	target 'growth of user time, for ten times the input' "$user / $small_user" 12
done
finish
