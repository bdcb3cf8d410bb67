#!/usr/bin/env bats
load helpers
load questions
load ranks

# gate STATUS ARGUMENT...: sets `flagged` to the names of the regressions.
gate() {
	run "-$1" --separate-stderr xtop diff --json "${@:2}"
	flagged=$(jq -r 'map(select(.regression) | .kernel) | sort | join(",")' <<<"$output")
}

@test "diff lists what grew, shrank, came and went, and wall and idle time" {
	timed a:100 b:200 idle:50 c:300 d:40 >base.jsonl
	timed a:70 a:80 b:190 idle:20 d:40 e:500 >new.jsonl
	same "$(as_csv kernel,status,base_ns,new_ns,change_ns,regression diff base.jsonl new.jsonl)" \
		'e,came,0,500,500,
(wall time),grew,690,900,210,
a,grew,100,150,50,
d,same,40,40,0,
b,shrank,200,190,-10,
(device idle),shrank,50,20,-30,
c,went,300,0,-300,'
	same "$(answer 'map(.kernel)' diff base.jsonl new.jsonl --sort change:asc --limit 2)" '["c","(device idle)"]'
	same "$(answer 'map(.new_ns)' diff base.jsonl - --filter kernel=a <new.jsonl)" '[150,150,0]'
	refuses 1 'will not overwrite the input' xtop diff base.jsonl new.jsonl -o base.jsonl
}

@test "figures are per step if both sides have steps, so a longer run is no slower" {
	training 10 10 10 >base.jsonl
	training 10 10 10 10 10 10 >new.jsonl
	gate 0 base.jsonl new.jsonl --fail-over 1%
	same "$(jq -c 'map([.kernel, .new_ns / 1e6, .per_step])' <<<"$output")" \
		'[["(device idle)",12,true],["(step time)",60,true],["gemm",48,true]]'
	grep -v '"step"' new.jsonl >stepless.jsonl
	gate 3 base.jsonl stepless.jsonl --fail-over 1%
	same "$flagged" '(device idle),(wall time),gemm'
}

@test "a slower host shows as step time and device idle" {
	training 10 10 10 >base.jsonl
	training 20 20 20 >new.jsonl
	gate 3 base.jsonl new.jsonl --fail-over 5%
	same "$flagged" '(device idle),(step time)'
	holds "$stderr" 'Regression: (device idle) went from 12.00 ms to 22.00 ms a step'
}

@test "one kernel 10% slower fails the gate, which prints its table and names it" {
	gen-job >base.json
	gen-job --seed 1 --slower 10 >new.json
	run -3 --separate-stderr xtop diff base.json new.json --fail-over 8% --format markdown -o report.md
	same "${stderr% went from*}" '[xtop] Regression: gemm'
	holds "$(<report.md)" '| gemm | yes |'
	gate 0 base.json new.json --fail-over 12%
	gate 0 new.json base.json --fail-over 1%
	gate 0 base.json new.json
}

@test "growth must pass every limit; a percentage alone spares what is under 1% of the whole" {
	timed big:1000000 small:1000 >base.jsonl
	timed big:1000000 small:3000 >new.jsonl
	gate 0 base.jsonl new.jsonl --fail-over 5%
	gate 3 base.jsonl new.jsonl --fail-over 5% --fail-over 1999ns
	same "$flagged" small
	gate 0 base.jsonl new.jsonl --fail-over 5% --fail-over 2us
	gate 0 base.jsonl new.jsonl --fail-over 200% --fail-over 1us
	gate 3 base.jsonl new.jsonl --fail-over 1us
	same "$flagged" '(wall time),small'
	timed big:1000000 small:1000 fresh:10010 >new.jsonl
	gate 3 base.jsonl new.jsonl --fail-over 5%
	same "$flagged" fresh
}

@test "communication is gated only on request" {
	timed gemm:1000 nccl:1000 >base.jsonl
	timed gemm:1000 nccl:2000 >new.jsonl
	gate 0 base.jsonl new.jsonl --fail-over 5%
	gate 3 base.jsonl new.jsonl --fail-over 5% --gate-communication
	same "$flagged" '(exposed communication),(wall time),nccl'
}

@test "growth within the spread of the runs raises no alarm" {
	for length in 900 1000 1100 1150 1250 1400 1500; do timed "k:$length" >"$length.jsonl"; done
	gate 0 {900,1000,1100}.jsonl --vs {1000,1150,1250}.jsonl --fail-over 5%
	same "$(jq -c '.[] | select(.kernel == "k") | [.base_ns, .new_ns, .spread_ns]' <<<"$output")" '[1000,1133,250]'
	holds "$stderr" 'within the spread of repeats: 2'
	gate 3 {900,1000,1100}.jsonl --vs {1400,1500}.jsonl --fail-over 5%
	gate 3 1000.jsonl --vs 1150.jsonl --fail-over 5%
}

@test "noisy steps raise no alarm, and --skip leaves out the warm-up that hides one" {
	gen-job --noise 40 >base.json
	for seed in 1 2 3 4 5 6; do
		gen-job --noise 40 --seed "$seed" >new.json
		gate 0 base.json new.json --fail-over 1%
	done
	training 300 10 10 >base.jsonl
	training 300 20 20 >new.jsonl
	gate 0 base.jsonl new.jsonl --fail-over 1%
	gate 3 base.jsonl new.jsonl --fail-over 1% --skip 1
	training 10 30 >new.jsonl
	same "$(answer 'map(.spread_ns)' diff new.jsonl new.jsonl)" '[20000000,20000000,0]'
}

@test "the ranks of a job are one run, and not repeats" {
	for rank in 0 1; do
		{ meta rank "$rank" && timed "k:$((1000 + rank * 2000))"; } >"base$rank.jsonl"
		{ meta rank "$rank" && timed "k:$((1200 + rank * 2000))"; } >"new$rank.jsonl"
	done
	gate 3 base?.jsonl --vs new?.jsonl --fail-over 5%
	same "$(jq -c '.[1] | [.base_ns, .new_ns, .spread_ns]' <<<"$output")" '[2000,2200,null]'
}

@test "a profile with no tasks fails, and never passes as faster" {
	timed k:100 >base.jsonl
	span idle annotation 0 10 >empty.jsonl
	refuses 1 "the new profile 'empty' has no tasks" xtop diff base.jsonl empty.jsonl --fail-over 5%
	refuses 1 "the base profile 'empty' has no tasks" xtop diff empty.jsonl base.jsonl
	refuses 1 'has no tasks' xtop diff base.jsonl --vs base.jsonl empty.jsonl
	refuses 1 "cannot open 'absent'" xtop diff base.jsonl absent
	same "$output" ''
}

@test "misuse is refused, even where there is a regression" {
	timed k:100 >a.jsonl
	timed k:200 >b.jsonl
	refuses 2 'give BASE NEW' xtop diff a.jsonl a.jsonl b.jsonl
	refuses 2 'give BASE NEW' xtop diff a.jsonl --vs
	refuses 2 'give --vs once' xtop diff a.jsonl --vs a.jsonl --vs b.jsonl
	for limit in 5 -5% %; do refuses 2 'such as 5% or 50us' xtop diff a.jsonl b.jsonl --fail-over "$limit"; done
	run -2 xtop diff a.jsonl b.jsonl --fail-over 5% --format prose
	run -3 bash -c "$(xtop --explain diff a.jsonl b.jsonl --fail-over 5%); exit \${PIPESTATUS[1]}"
}
