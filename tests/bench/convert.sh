#!/usr/bin/env bash
# xtop convert beside `sqlite3 .import` of the same tasks.
# shellcheck source=common.bash
source "${0%/*}/common.bash"

tasks=${XTOP_BENCH_TASKS:-10000000}
made "tasks-$tasks.csv" gen-tasks "$tasks" 1
tasks_file "$tasks"

versus "sqlite3 .import, $tasks tasks" "rm -f import.$$.db; sqlite3 import.$$.db '.import --csv tasks-$tasks.csv tasks'" \
	"xtop convert, $tasks tasks" "xtop convert tasks-$tasks.xpti -o convert.$$ 2>&1"
rm "import.$$.db"
agree 'events' "$(tail -n 1 "$answer")" "[xtop] Done: $((2 * tasks)) host events, $((2 * tasks)) device events"
target 'CPU time over that of sqlite3' "$cpu_ratio" '1 / 3'
target 'MB' "$peak" 128
rm "convert.$$"
finish
