#!/usr/bin/env bats
# What `make fuzz` has found, replayed through the real commands. Each may refuse its input, but
# not crash, hang or, under `make sanitize`, overflow.
load helpers

FINDINGS=$ROOT/tests/fuzz/findings

survives() {
	local status=0
	timeout 60 xtop "$@" >output 2>errors || status=$?
	((status <= 1)) || { echo "xtop $*: status $status" && cat errors && false; }
}

@test "each finding is refused, or read into a sound stream" {
	for file in "$FINDINGS"/*/*; do
		[[ -f $file ]]
		if timeout 60 xtop-read "$file" >read.xts; then xtop-jsonl <read.xts >/dev/null; else same $? 1; fi
	done
}

@test "the targets that no command feeds survive their samples and their findings" {
	"$ROOT/tests/fuzz/samples" samples
	shopt -s nullglob
	for target in expressions symbols listings tracepoints events; do
		inputs=(samples/"$target"/* "$FINDINGS/$target"/*)
		((${#inputs[@]}))
		"$XTOP_BUILD/tests/fuzz/replay-$target" "${inputs[@]}"
	done
}

analyses_survive() {
	local command words
	for command in map 'map --json' kernels 'kernels --by operator,step,args.grid' 'kernels --spans' steps \
		'gaps --by culprit' check 'task 1' 'convert --json --stages -o -' 'stacks --device-idle --top-down'; do
		read -ra words <<<"$command"
		survives "${words[@]}" "$1"
	done
}

@test "analyses survive each finding, and profiles full of extreme numbers" {
	for seed in 1 2 3 4; do
		awk -v seed=$seed -f "$ROOT/tests/fuzz/extremes.awk" "$FIXTURES/format-1.jsonl" >$seed.jsonl
		run -1 cmp -s $seed.jsonl "$FIXTURES/format-1.jsonl"
		run -0 xtop spans $seed.jsonl
	done
	shopt -s nullglob
	for file in *.jsonl "$FINDINGS"/analyses/*; do
		analyses_survive "$file"
	done
}

@test "a real too large for a double is unknown in CSV, which then reads back" {
	echo '{"type":"counter","name":"load","ts_ns":1,"value":-1e999}' | xtop-read - | xtop-csv counter >counter.csv
	same "$(rows counter '[.name, .value]' counter.csv)" '["load",null]'
}
