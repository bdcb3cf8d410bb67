# Run by `make test-timelines`.
load ../helpers
load ../timeline

# agrees TRACE [OPTION...]
agrees() {
	xtop convert -q -o drawn "$@" 2>messages || { cat messages && return 1; }
	lacks "$(cat messages)" 'ns later' || return
	perfetto_drawing drawn >found
	diff expected found | head -n 6 | grep . && return 1
	[[ -s found ]]
}

@test "the trace processor reads every slice and arrow of every sample trace, in both forms" {
	needs_shared
	local trace faults=0
	for trace in $(tail -n +2 "$SHARED/corpus/traces.tsv" | cut -f 1 | grep -e "${XTOP_TRACES-}"); do
		expected_drawing "$SHARED/corpus/$trace" >expected
		agrees "$SHARED/corpus/$trace" || { echo "in $trace" && faults=1; }
		agrees "$SHARED/corpus/$trace" --json || { echo "in $trace, as JSON" && faults=1; }
	done
	same "$faults" 0
}
