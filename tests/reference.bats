#!/usr/bin/env bats
# A plain reference agrees with every figure, on seeded random profiles.
load helpers
load reference

@test "map" {
	for seed in $(seeds 12); do
		random device "$seed" $((seed % 4 ? seed * 3 % 70 + 1 : seed % 3 + 1)) >in.jsonl
		expect "[.] | figures" regions_by_kernel map in.jsonl
		verify map in.jsonl
	done
}

@test "map of several profiles, each with its own devices and clock" {
	for seed in $(seeds 4); do
		for at in 0 1 2; do random device $((100 + 3 * seed + at)) $((at * seed % 40 + 1)) >"$at.jsonl"; done
		expect figures regions_by_kernel map {1,0,2}.jsonl
		verify map {1,0,2}.jsonl
	done
}

@test "a wrong figure, a missing row and a wrong choice are noticed" {
	random device 1 20 >in.jsonl
	expect "[.] | figures" "regions_by_kernel | .duration.host.median_ns += 0.5 | .breakdown += [{}]" map in.jsonl
	expect "{wall_ns: any_of(-1, null)}" . map in.jsonl
	run -1 verify map in.jsonl
	same "$(grep -o ": \.[a-z_.]*" <<<"$output" | xargs)" ": .duration.host.median_ns : .breakdown : .wall_ns"
}

@test "ranks" {
	for seed in $(seeds 6); do
		rm -f rank*
		for rank in $(seq 0 $((1 + seed / 2 % 3))); do random rank "$seed" "$rank" >"rank$rank.jsonl"; done
		expect rank_rows . ranks rank*.jsonl
		verify ranks rank*.jsonl
	done
}

@test "diff, of single runs and of repeats" {
	for seed in $(seeds 4); do
		for run in 1 2 3 4; do random program $((seed + 4 * run)) 16 >"$run.jsonl"; done
		gate=(--fail-over 2ns --gate-communication)
		expect ".[:2] | change_rows(1; {ns: 2, communication: true})" "sort_by(.figure, .kernel)" diff "${gate[@]}" {1,2}.jsonl
		expect "change_rows(2; {ns: 2, communication: true})" "sort_by(.figure, .kernel)" diff "${gate[@]}" {1,2}.jsonl --vs {3,4}.jsonl
		expect ".[:2] | change_rows(1; {fraction: 0.25})" "sort_by(.figure, .kernel)" diff --fail-over 25% {1,2}.jsonl
		expect ".[2:] | change_rows(1; {fraction: 0.5, ns: 9})" "sort_by(.figure, .kernel)" \
			diff --fail-over 50% --fail-over 9ns {3,4}.jsonl
		verify diff {1,2,3,4}.jsonl
	done
}

@test "kernels, by every kind of field" {
	for seed in $(seeds 4); do
		random program "$seed" >in.jsonl
		for by in kernel operator,device annotation step,kind args.grid; do
			expect "kernel_rows(\"$by\" / \",\")" "in_groups(\"$by\" / \",\")" kernels --by "$by" --arg grid in.jsonl
		done
		verify kernels in.jsonl
	done
}

@test "host ranges, and their self time" {
	for seed in $(seeds 4); do
		random program "$seed" >in.jsonl
		expect 'range_rows(["name"])' 'sort_by(.name)' kernels --spans in.jsonl
		expect 'range_rows(["tid", "role"])' 'sort_by(.tid, .role)' kernels --spans --by tid,role in.jsonl
		verify kernels in.jsonl
	done
}

@test "steps" {
	for seed in $(seeds 8); do
		random program "$seed" >in.jsonl
		expect 'step_rows(0) | map(del(.place))' . steps in.jsonl
		((seed % 4 == 0)) || expect 'step_rows(1) | map(del(.place))' . steps --skip 1 in.jsonl
		verify steps in.jsonl
	done
}

@test "gaps, and their sums by culprit" {
	for seed in $(seeds 4); do
		random program "$seed" >in.jsonl
		expect 'gaps | gap_rows' . gaps --sort device,begin in.jsonl
		expect 'gaps | culprit_rows' . gaps --by culprit --sort device,culprit in.jsonl
		expect 'gaps | map(select(.duration_ns >= 4)) | culprit_rows' . gaps --by culprit --sort device,culprit --min 4ns in.jsonl
		verify gaps in.jsonl
	done
}

@test "one task" {
	for seed in $(seeds 4); do
		random program "$seed" >in.jsonl
		for id in {0..7}; do expect "one_task($id)" . task in.jsonl "$id"; done
		verify task in.jsonl
	done
}

@test "check" {
	for seed in $(seeds 8); do
		random program "$seed" >in.jsonl
		expect check '.remarks |= (map({key: .kind, value: .count}) | from_entries)' check in.jsonl
		verify task in.jsonl
	done
}

@test "windows, steps and filters choose their rows" {
	for seed in $(seeds 4); do
		random program "$seed" >in.jsonl
		((seed % 4 == 0)) || expect "in_step(2) | map(listed)" . task in.jsonl --step 2
		expect "of(\"task\") | map(listed | select(.active_ns >= 2 and .bytes and .bytes != 7 and (.kernel == (\"k1\", \"k2\"))))" . \
			task in.jsonl --filter active\>=2ns --filter bytes!=7 --filter kernel~[12]
		expect "of(\"task\") | map(listed | select(.overhead_ns and .overhead_ns < 6 and .device == 0))" . \
			task in.jsonl --filter overhead\<6 --filter device=0
		from=$((seed * 7 % 23)) to=$((from + 1 + seed % 9))
		expect "window($from; $to) | of(\"span\") | map(.during) | sort" "map(span(.begin_ns; .end_ns)) | sort" \
			spans in.jsonl --from "${from}ns" --to "${to}ns"
		expect "window($from; $to) | of(\"task\") | map(listed)" . task in.jsonl --from "${from}ns" --to "${to}ns"
		verify task in.jsonl
	done
}

@test "stacks" {
	for seed in $(seeds 2); do
		random program "$seed" >in.jsonl
		expect 'samples | by({symbol})' . stacks --sort symbol in.jsonl
		expect 'samples | by({module: .module})' . stacks --by module --sort module in.jsonl
		expect 'samples | by({cpu, module: .module, symbol})' . stacks --by cpu,module,symbol --sort cpu,module,symbol in.jsonl
		expect 'samples | by({pid, tid})' . stacks --by thread --sort pid,tid in.jsonl
		expect 'samples | by_line' . stacks --by line --sort line,symbol in.jsonl
		expect 'samples | without_inlined | by({symbol})' . stacks --no-inline --sort symbol in.jsonl
		expect 'samples | top_down' with_paths stacks --top-down in.jsonl
		expect 'samples | bottom_up' with_paths stacks --bottom-up in.jsonl
		expect 'samples | callers("f0")' . stacks --callers f0 --sort symbol in.jsonl
		expect 'samples | callees("f0")' . stacks --callees f0 --sort symbol in.jsonl
		expect 'samples_during(.kernel == "k1") | by({symbol})' . stacks --kernel k1 --sort symbol in.jsonl
		expect 'samples_while_idle | by({symbol})' . stacks --device-idle --sort symbol in.jsonl
		verify stacks in.jsonl
	done
}
