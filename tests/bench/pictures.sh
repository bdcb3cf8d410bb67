#!/usr/bin/env bash
# The plots and the overview page, in the memory that xtop map has.
# shellcheck source=common.bash
source "${0%/*}/common.bash"

name=tasks-${XTOP_BENCH_TASKS:-10000000}
made "$name.csv" gen-tasks "${name#tasks-}" 1
[[ -e $name.xpti ]] || xtop import -q "$name.csv" -o "$name.xpti"

for form in --plot --html; do
	measure "xtop map $form, $name" "xtop map $form $name.xpti -o -"
	target 'peak MB' "$peak" 128
done
finish
