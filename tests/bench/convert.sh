#!/usr/bin/env bash
# xtop convert beside `sqlite3 .import` of the same tasks, and its memory on awkward inputs.
# shellcheck source=common.bash
source "${0%/*}/common.bash"

tasks=${XTOP_BENCH_TASKS:-10000000}
made "tasks-$tasks.csv" gen-tasks "$tasks" 1
[[ -e tasks-$tasks.xpti ]] || xtop import -q "tasks-$tasks.csv" -o "tasks-$tasks.xpti"

# A million tasks that are all open at once, each with a name of its own.
# shellcheck disable=SC2317 # `made` calls it.
awkward() {
	awk 'BEGIN {
		print "id,kernel,device,thread,dispatch_ns,launch_ns,terminate_ns"
		for (id = 0; id < 1000000; id++)
			printf "%d,kernel_%d,0,%d,%d,%d,%d\n", id, id, id % 100000, id, id + 5, id + 2000000
	}'
}
made awkward.csv awkward

measure "sqlite3 .import, $tasks tasks" "rm -f import.$$.db; sqlite3 import.$$.db '.import --csv tasks-$tasks.csv tasks'"
peer_cpu=$cpu
rm "import.$$.db"
measure "xtop convert, $tasks tasks" "xtop convert tasks-$tasks.xpti -o convert.$$ 2>&1"
agree 'events' "$(tail -n 1 "$answer")" "[xtop] Done: $((2 * tasks)) host events, $((2 * tasks)) device events"
target 'CPU time over that of sqlite3' "$cpu / $peer_cpu" '1 / 3'
target 'MB' "$peak" 128

for option in '' --per-kernel; do
	measure "xtop convert $option, a million open and named" "xtop convert $option awkward.csv -o convert.$$ 2>&1"
	target 'MB' "$peak" 128
done
rm "convert.$$"
finish
