#!/usr/bin/env bats
load helpers

remarks() {
	jq -c '[.trusted, (.remarks[] | [.level, .kind, .count])]' <<<"$output"
}

@test "a sound profile passes, without the word warning" {
	run -0 xtop check "$SMALL"
	holds "$output" 'Read 4 tasks, 3 spans, 2 steps and 0 samples.'
	holds "$output" 'can be trusted'
	lacks "$output$(xtop check "$SMALL" --json)" warning
}

@test "a step that dispatched nothing is a warning, though earlier work ran during it" {
	grep -v '"id":[23],' "$SMALL" >in.jsonl
	run -1 xtop check in.jsonl
	holds "$output" 'warning: steps have no device work, the first being step 2'
	run -1 xtop check in.jsonl --json
	same "$(remarks)" '[false,["warning","empty_step",1]]'
}

@test "stored warnings and disagreeing clocks fail the check" {
	printf '%s\n' '{"type":"warning","kind":"dropped_events","count":12,"message":"events were dropped"}' \
		'{"type":"task","dispatch_ns":9,"launch_ns":1,"terminate_ns":2}' >in.jsonl
	run -1 xtop check in.jsonl --json
	same "$(remarks)" '[false,["warning","dropped_events",12],["warning","clocks_disagree",1]]'
}

@test "tasks without a launch, and no tasks at all, are only notes" {
	echo '{"type":"task","launch_ns":1,"terminate_ns":2}' >unlinked.jsonl
	run -0 xtop check unlinked.jsonl --json
	same "$(remarks)" '[true,["note","no_launch",1]]'
	grep span "$SMALL" >spans.jsonl
	run -0 xtop check spans.jsonl --json
	same "$(remarks)" '[true,["note","no_tasks",1]]'
}
