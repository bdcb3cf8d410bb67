#!/usr/bin/env bash
# Listing and exporting every task stay within the memory that map has.
# shellcheck source=common.bash
source "${0%/*}/common.bash"

count=${XTOP_BENCH_TASKS:-10000000}
made "tasks-$count.csv" gen-tasks "$count" 1
[[ -e tasks-$count.xpti ]] || xtop import -q "tasks-$count.csv" -o "tasks-$count.xpti"
longest=$(sqlite3 "tasks-$count.xpti" 'SELECT max(terminate_ns - launch_ns) FROM tasks')
trap 'rm -rf exported' EXIT
RUNS=1

for limit in 10 0; do
	measure "xtop task --sort active --limit $limit" \
		"xtop task tasks-$count.xpti --sort active --limit $limit --format csv --columns active | sed -n '2p;\$='"
	agree 'the longest task, and the lines' "$(xargs <"$answer")" "$longest $((limit ? limit + 1 : count + 1))"
	target 'peak MB' "$peak" 128
done

measure 'xtop export --csv --raw' "xtop export tasks-$count.xpti --csv exported --raw exported 2>/dev/null"
agree 'the lines of task.csv' "$(wc -l <exported/task.csv)" "$((count + 1))"
target 'peak MB' "$peak" 128
finish
