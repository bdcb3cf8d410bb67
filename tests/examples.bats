#!/usr/bin/env bats
# The examples in the README and the manual run, on stand-ins for the files that they name.
load recording
load drawing
shopt -s extglob

# These need a person, another machine, a process to attach to, or a file with special contents.
NEEDS_MORE='xtop (open|view|attach|annotate|env)|attach_|--hosts|--device-idle|--callers|--off-cpu|--sample'
NEEDS_MORE+='|kernel_details|main-\*|--step 551|ranks -q|--kernel gemm|\\e$'

examples() {
	sed -n 's/^    \(xtop[ -]\)/\1/p' "$ROOT/README.md"
	sed -sn '/^\.Sh EXAMPLES/,/^\.Sh [^E]/{s/^\.Dl //;s/\\(aq/'\''/g;/^\({ \)\?xtop[ -]/p}' "$ROOT"/man/*.1
}

make_stand_ins() {
	mkdir bin traces
	printf '#!/bin/sh\nexec cl-sort\n' | tee app >bin/clpeak
	chmod +x app bin/clpeak
	PATH=$PWD/bin:$PATH
	xtop run -- ./app
	gen-trace 8 | tee trace.json today.json traces/a.json | gzip >trace.json.gz
	xtop import trace.json -o run.xpti
	xtop digest --skip 1 trace.json -o baseline.xts
	echo 'main;work 3' | tee perf.data old.data >new.data
}

@test "each example succeeds" {
	make_stand_ins
	step=$(xtop steps trace.json --json | jq '.[0].step')
	count=0
	while read -r example; do
		run bash -o pipefail -c "{ ${example/--step +([0-9])/--step $step}"$'\n} >/dev/null' </dev/null
		((status == 0 || status == 141)) || { echo "$example" && false; }
		((++count))
	done < <(examples | sed 's/  *#.*//' | grep -vE -- "$NEEDS_MORE" | sort -u)
	((count > 40))
}

@test "the README's links and paths exist" {
	while read -r path; do
		[[ $path == *NAME* || -e $ROOT/$path ]] || { echo "$path" && false; }
	done < <(grep -oE '\b(cmd|formats|lib|man|pipelines|tests)/[A-Za-z0-9_./-]*[A-Za-z0-9]' "$ROOT/README.md")
}
