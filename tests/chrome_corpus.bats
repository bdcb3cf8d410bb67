load helpers

totals() {
	xtop map --json "$1" >map.json 2>errors && jq -r '.duration.device | "\(.count) \(.total_ns)"' map.json
}

# check_producer NAME: its rows of the corpus's table of right answers.
check_producer() {
	local file producer tasks ns linked devices checked=0
	needs_shared
	while IFS=$'\t' read -r file producer tasks ns linked devices _; do
		[[ $producer == "$1" ]] || continue
		same "$file $(totals "$SHARED/corpus/$file")" "$file $tasks $ns"
		lacks "$(<errors)" damage
		xtop-read --only task.dispatch,task.device "$SHARED/corpus/$file" >tasks.xts
		xtop-jsonl task <tasks.xts >tasks.jsonl
		same "$file $(grep -c dispatch_ns tasks.jsonl) $(grep -o '"device":[0-9]*' tasks.jsonl | sort -u | wc -l)" \
			"$file $linked $devices"
		((++checked))
	done <"$SHARED/corpus/traces.tsv"
	((checked > 0))
}

@test "real PyTorch traces" {
	check_producer kineto
}

@test "real Intercept Layer traces" {
	check_producer clintercept
}

@test "real Ascend traces" {
	check_producer ascend
}

@test "real rocprof v1 traces" {
	check_producer rocprof-v1
}

@test "real TensorFlow timelines" {
	check_producer tf-timeline
}

@test "real traces with no tasks" {
	check_producer generic
}

@test "each kernel of a real Ascend trace finds its row of metrics" {
	needs_shared
	local stem=$SHARED/corpus/ascend/torch-level2
	same "$(rows task '.args | select(contains("Accelerator Core"))' "$stem.trace_view.json.gz" | wc -l)" 187
	same "$(totals "$stem.kernel_details.csv")" \
		"$(awk -F, 'NR > 1 && $5 !~ /^hcom/ { n++; us += $10 } END { printf "%d %.0f", n, 1000 * us }' "$stem.kernel_details.csv")"
}

@test "the awkward cases give their tasks and time, and warn only where they should" {
	local file tasks ns warns warned checked=0
	needs_shared
	while IFS=$'\t' read -r file tasks ns warns _; do
		same "$file $(totals "$SHARED/cases/$file")" "$file $tasks $ns"
		warned=$(grep -q warning errors && echo yes || echo no)
		same "$file $warned" "$file $warns"
		((++checked))
	done < <(tail -n +2 "$SHARED/cases/expected.tsv")
	((checked > 0))
}
