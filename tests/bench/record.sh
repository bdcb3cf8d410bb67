#!/usr/bin/env bash
# What recording costs the program, and whether the recorder keeps up.
# shellcheck source=common.bash
source "${0%/*}/common.bash"

export PATH=$XTOP_BUILD/tests/workloads:$PATH POCL_CACHE_DIR=$DATA/pocl-cache
scratch=$(mktemp -d "$DATA/record.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# least COMMAND...: the least number that the command prints.
least() {
	local run
	for ((run = 0; run < RUNS; run++)); do "$@" 2>/dev/null; done | sort -g | sed -n 1p
}

# recorded LABEL TASKS COMMAND: all of the command's tasks must be stored, and finished.
recorded() {
	measure "$1" "rm -rf xtop; xtop run -- $3 2>/dev/null"
	agree "$1" "$(sqlite3 xtop/*.xpti 'select count(complete_ns) from tasks')" "$2"
}

# On PoCL's basic device a kernel runs within its enqueue, so no other thread blurs the cost.
plain=$(POCL_DEVICES=basic least cl-scenes cost 20000)
enqueue=$(POCL_DEVICES=basic least xtop run -- cl-scenes cost 20000)
echo "an enqueue: $plain ns alone, $enqueue ns recorded"
target 'ns added to an enqueue' "$enqueue - $plain" 1000

target 'ns for a libxpti event' "$(least xtop run -- xpti-scenes cost 20000)" 50
target 'ns for one while detached' "$(XPTI_ATTACHABLE=1 least xpti-scenes cost 1000000)" 2

alone=$(least omp-scenes cost 20000)
task=$(least xtop run -- omp-scenes cost 20000)
echo "an OpenMP task: $alone ns alone on libgomp, $task ns recorded on libomp"
target 'ns added to an OpenMP task' "$task - $alone" 250

# A real program: its tasks times their cost, as a share of its own run time.
share_of() {
	measure "${3%% *}" "$3"
	rm -rf xtop
	xtop run -- sh -c "$3" &>/dev/null
	target "% of $1's run time" "100 * $(sqlite3 xtop/*.xpti 'select count(*) from tasks') * ($2) / ($wall * 1e9)" 1
}
share_of gm "$task - $alone" 'gm convert -size 2400x2400 gradient:red-blue -blur 0x8 -resize 50% -rotate 20 null:'
share_of clpeak "$enqueue - $plain" 'clpeak --kernel-latency'

POCL_DEVICES=basic recorded "PoCL's top rate, 1 million kernels" 1000000 'cl-scenes kernels 1000000'
recorded 'a million tasks a second, for 2 s' 2000000 'xpti-scenes paced 2000000'
short=$peak
recorded 'a million tasks a second, for 10 s' 10000000 'xpti-scenes paced 10000000'
target 'seconds that it took' "$wall" 11
target "MB in all (the short run took $short)" "$peak" 128
finish
