#!/usr/bin/env bats
# A file cut at any length is refused, or brings a warning, or gives what came before the cut.
load helpers

setup_file() {
	"$ROOT/tests/fuzz/samples" "$BATS_FILE_TMPDIR"
}

# silent_cuts SAMPLE [STEP]: sets `output` to the cuts that pass for whole but are not.
silent_cuts() {
	sample=$BATS_FILE_TMPDIR/$1
	run -0 "$XTOP_BUILD/tests/fuzz/cuts" "$sample" "${@:2}"
}

# cuts_but_after PATTERN: those of `output` where the sample's text up to the cut does not end so.
cuts_but_after() {
	local text cut
	IFS= read -rd '' text <"$sample" || true
	for cut in "${lines[@]}"; do
		[[ ${text:0:${cut%% *}} =~ $1$ ]] || echo "$cut"
	done
}

@test "a format that marks its end notices every cut" {
	for name in xts/rows.xts xts/format-1.xts jsonl/format-1.jsonl chrome/{kineto,tensorflow,xla}.json \
		rocprofv3/rocprofv3.json; do
		silent_cuts "$name"
		same "$name $output" "$name "
	done
}

@test "a file that perf wrote notices every cut" {
	[[ -e $BATS_FILE_TMPDIR/perf/file.data ]] || skip 'perf cannot record here'
	silent_cuts perf/file.data 7
	same "$output" ''
}

@test "SQLite notices every cut" {
	for name in xpti/now.xpti nsys/n.sqlite rocpd/r.db rpd/t.rpd ascend_db/a.db; do
		silent_cuts "$name" 73 # Only whole pages are read, so most lengths are alike.
		same "$name $output" "$name "
	done
}

@test "gzip and zstd notice every cut, whatever is inside" {
	for name in xts/rows.xts jsonl/joined.jsonl csv/task.csv chrome/generic.json ascend_csv/ascend.kernel_details.csv \
		rocprofv3/rocprofv3.json perf/chains.data perf_script/mill.perf.txt folded/mill.folded \
		syscap/mill.syscap rpd/t.rpd; do
		for packer in gzip zstd; do
			$packer -c "$BATS_FILE_TMPDIR/$name" >"$BATS_FILE_TMPDIR/packed"
			silent_cuts packed
			same "$packer $name $output" "$packer $name "
		done
	done
}

@test "JSON Lines without a header cannot tell a cut at a line's end" {
	silent_cuts jsonl/joined.jsonl
	lacks "$output" changed
	same "$(cuts_but_after $'}\n?')" ''
}

@test "a bare array of Chrome events needs no end, so it cannot tell a cut between events" {
	for name in chrome/{generic,intercept}.json; do
		silent_cuts "$name"
		same "$(cuts_but_after $'},?\n?')" ''
	done
}

@test "CSV cannot tell a cut in its heading, in a row's last cell, or at a line's end" {
	for name in csv/task.csv ascend_csv/ascend.kernel_details.csv; do
		silent_cuts "$name"
		commas=$(head -n 1 "$sample" | tr -cd , | wc -c)
		same "$(cuts_but_after $'(^[^\n]*|\n|\n(("([^"]|"")*"|[^,\n]*),){'"$commas"$'}[^,\n]*)')" ''
	done
}

@test "folded stacks cannot tell a cut in a count, or at a line's end" {
	silent_cuts folded/mill.folded
	same "$(cuts_but_after $' [0-9]+\n?')" ''
}

@test "perf script notices a cut within any sample but the first" {
	for time in 1 2 3; do
		printf 'a 7 %s.000001: 5 cycles: \n\t 10 f%s+0x1 (/bin/a)\n\t 20 main+0x1 (/bin/a)\n\n' $time $time
	done >"$BATS_FILE_TMPDIR/plain.txt"
	silent_cuts plain.txt
	same "$(cuts_but_after $'(^[^\n]*(\n[^\n]+)*\n?|main\\+0x1 \\(/bin/a\\)\n*)')" ''
}

# record_starts FILE FIRST PLACE: where each record begins, given where in it its size is.
record_starts() {
	local at=$2 size
	while size=$(od -An -j $((at + $3)) -N 2 -tu2 "$1" 2>/dev/null) && ((size)); do
		echo "$at"
		((at += size))
	done
}

@test "perf's pipe format and Sysprof cannot tell a cut between records" {
	silent_cuts perf/chains.data
	same "$(cut -d ' ' -f 1 <<<"$output" | grep -vxFf <(record_starts "$sample" 16 6))" ''
	silent_cuts syscap/mill.syscap
	same "$(cut -d ' ' -f 1 <<<"$output" | grep -vxFf <(record_starts "$sample" 256 0))" ''
}

@test "a CPU profile cut before its first sample says so" {
	head -c 300 "$BATS_FILE_TMPDIR/syscap/mill.syscap" >early.syscap
	refuses 1 'cut short or damaged at byte 288' xtop stacks early.syscap
	head -c 200 "$BATS_FILE_TMPDIR/perf/chains.data" >early.data
	refuses 1 'cut short at byte 188' xtop flame early.data
}
