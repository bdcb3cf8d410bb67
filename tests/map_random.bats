#!/usr/bin/env bats
# Every figure of `xtop map` on seeded random profiles.
load helpers

# random SEED TASKS
random() {
	awk -v seed="$1" -v tasks="$2" -f "$ROOT/tests/map/random.awk"
}

# agrees PROFILE...
agrees() {
	xtop map --json "$@" >got.json 2>/dev/null
	for profile; do jq -s . "$profile"; done >rows.json
	run -0 jq -rs --slurpfile got got.json -f "$ROOT/tests/map/reference.jq" rows.json
	same "$output" ''
}

@test "a plain reference agrees with every figure" {
	for seed in $(seq "${XTOP_SEEDS:-24}"); do
		echo "seed $seed"
		random "$seed" $((seed % 4 ? seed * 3 % 70 + 1 : seed % 3 + 1)) >in.jsonl
		agrees in.jsonl
	done
}

@test "and over several profiles, each with its own devices and clock" {
	for seed in $(seq "${XTOP_SEEDS:-6}"); do
		echo "seed $seed"
		for profile in 0 1 2; do random $((100 + 3 * seed + profile)) $((profile * seed % 40 + 1)) >"$profile.jsonl"; done
		agrees 1.jsonl 0.jsonl 2.jsonl
	done
}

@test "the reference notices a wrong figure" {
	random 1 20 >in.jsonl
	xtop map --json in.jsonl >right.json
	jq '.duration.host.median_ns += 0.5 | .breakdown += [{}]' right.json >got.json
	jq -s . in.jsonl >rows.json
	run -0 jq -rs --slurpfile got got.json -f "$ROOT/tests/map/reference.jq" rows.json
	same "$(cut -d: -f1 <<<"$output" | xargs)" 'duration.host.median_ns breakdown'
}

@test "row order, batch size and memory change nothing" {
	set -o pipefail
	for seed in 1 2 3; do
		random "$seed" 9000 >in.jsonl
		xtop map --json in.jsonl >expected.json
		tac in.jsonl >reversed.jsonl
		shuf --random-source in.jsonl in.jsonl >shuffled.jsonl
		for input in in reversed shuffled; do
			xtop map --json --memory 64K "$input.jsonl" | diff expected.json -
		done
		xtop-read --rows shuffled.jsonl | xtop-stats | xtop-skew | xtop-findings |
			xtop-report map --json | diff expected.json -
		same "$(ls -A "$TMPDIR")" ''
	done
}
