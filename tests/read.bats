#!/usr/bin/env bats
# xtop-read: what it picks, unpacks and cuts. JSON Lines too.
load helpers

ids() {
	rows task .id "$@" | xargs
}

@test "JSON Lines come back unchanged, from a file or a pipe, plain or compressed" {
	gzip -c "$FIXTURES/format-1.jsonl" >in.gz
	zstd -qc "$FIXTURES/format-1.jsonl" >in.zst
	for input in "$FIXTURES/format-1.jsonl" in.gz in.zst; do
		xtop-read "$input" >file.xts
		xtop-read < <(cat "$input") >pipe.xts
		same "$(xtop-jsonl <file.xts | sort)" "$(sort "$FIXTURES/format-1.jsonl")"
		same "$(xtop-jsonl <pipe.xts | sort)" "$(sort "$FIXTURES/format-1.jsonl")"
	done
}

@test "JSON Lines as Windows and people write them" {
	printf '\xef\xbb\xbf{"Type":"Task", "ID":"4", "launch_ns":1.7e18}\r\n\r\n  \r\n{"type":"task","id":5,"args":{"a":[1]}}' >in.jsonl
	xtop-read in.jsonl >in.xts
	run -0 xtop-jsonl task <in.xts
	same "$output" '{"type":"task","id":4,"launch_ns":1700000000000000000}
{"type":"task","id":5,"args":"{\"a\":[1]}"}'
}

@test "a bad line is named" {
	while IFS='|' read -r line reason; do
		printf '{"type":"task","id":0}\n%s\n' "$line" >in.jsonl
		refuses 1 "cannot read 'in.jsonl': line 2: $reason" xtop task in.jsonl
	done <<-'END'
		{"type":"task","id":1|the object is cut short
		{"id":1}|the object has no "type"
		{"type":"task","launch_ns":1.5}|"launch_ns" must be a whole number, not '1.5'
		{"type":"task","rows":2,"id":[1]}|"id" has fewer values
		{"type":"header"}|the profile has a header but no end
	END
}

@test "missing, empty, foreign and cut inputs are refused" {
	: >empty
	echo 'Dear reader, this is prose.' >prose
	iconv -t UTF-16 "$SMALL" >wide
	gzip -c "$SMALL" | head -c 200 >cut.gz
	mkdir bare
	refuses 1 "cannot open 'absent': No such file" xtop task absent
	refuses 1 "'empty': it is empty" xtop task empty
	refuses 1 'in no format that xtop knows' xtop task prose
	echo '"Kind","Agent_Id","Queue_Id"' >kernel_trace.csv
	refuses 1 '--output-format rocpd' xtop task kernel_trace.csv
	cp prose host.xplane.pb
	refuses 1 '.trace.json.gz beside it' xtop task host.xplane.pb
	refuses 1 'UTF-16' xtop task wide
	refuses 1 'cut short' xtop task cut.gz
	refuses 1 "no profile in 'bare'" xtop task bare
}

@test "text is repaired to UTF-8, and the repair is counted" {
	printf '{"type":"task","kernel":"a\xffb"}\n' >in.jsonl
	same "$(rows task .kernel in.jsonl)" $'"a\xef\xbf\xbdb"'
	same "$(rows meta '[.key,.value]' in.jsonl)" '["repaired_texts","1"]'
}

@test "--only keeps the tables and columns asked for, and a filter still sees the rest" {
	xtop-read --only task.id,task.kernel,thread --filter 'active>25us' "$SMALL" >out.xts
	same "$(xtop-jsonl <out.xts | sort)" '{"type":"end"}
{"type":"header","version":1}
{"type":"task","id":1,"kernel":"gemm"}
{"type":"thread","pid":40,"tid":41,"name":"main"}'
	refuses 2 "table 'task' has no column 'colour'" xtop-read --only task.colour "$SMALL"
}

@test "a window counts from the first event, and keeps overlapping rows whole" {
	# The profile starts at 500 ns. Task 0 is [1000, 8000), and task 2 begins at 21000.
	same "$(ids --from 7499ns --to 20500ns "$SMALL")" '0 1'
	same "$(ids --from 7500ns --to 20501ns "$SMALL")" '1 2'
	same "$(ids --from 40us - < <(gzip -c "$SMALL"))" '2 3'
	same "$(rows task '[.dispatch_ns,.complete_ns]' --from 9us --to 10us "$SMALL")" '[2000,34500]'
	refuses 2 'the window is empty' xtop task "$SMALL" --from 2ms --to 1ms
	refuses 2 'takes a time with its unit' xtop task "$SMALL" --from 5
}

@test "a step holds the tasks dispatched in it, wherever they ran" {
	same "$(ids --step 1 "$SMALL")" '0 1'
	same "$(ids --step 2 "$SMALL")" '2 3'
	refuses 1 'has no step 9; its steps go from 1 to 2' xtop task "$SMALL" --step 9
	grep -v step "$SMALL" >stepless.jsonl
	refuses 1 'marks no steps' xtop task stepless.jsonl --step 1
}

@test "--keep-launches keeps the ranges around a kept task's dispatch" {
	same "$(rows span .name --from 30us "$SMALL" | xargs)" 'step 2'
	same "$(rows span .name --from 30us --keep-launches "$SMALL" | xargs)" 'step 1 launch step 2'
	same "$(rows span .name --filter device=0 --filter id=0 --keep-launches "$SMALL" | xargs)" 'step 1'
}

@test "--keep-host spares the host's spans from a filter" {
	same "$(rows span .name --filter device=0 "$SMALL")" ''
	same "$(rows span .name --filter device=0 --keep-host --to 2us "$SMALL" | xargs)" 'step 1 launch'
}

# The format is told by content, so text can stand in for a recording.
recording() {
	echo "{\"type\":\"task\",\"id\":$2}" >"$1"
}

@test "a directory means its newest run, whose files are one profile" {
	mkdir xtop
	recording xtop/computing_20260101_090000_000001_dev0.xpti 1
	recording xtop/computing_20260101_100000_000001_dev0.xpti 2
	recording xtop/computing_20260101_100000_000001_dev1.xpti 3
	touch -d '1 minute ago' xtop/*
	mkdir xtop/attach_7_20260101_110000
	recording xtop/attach_7_20260101_110000/session_1_dev0.xpti 4
	run -0 --separate-stderr xtop task --format csv --columns profile,id </dev/null
	same "$output" $'profile,id\n0,2\n0,3'
	holds "$stderr" 'xtop/computing_20260101_100000_000001_dev0.xpti and 1 more'
	holds "$stderr" 'newer attach session in xtop/attach_7_20260101_110000'
	same "$(ids xtop/attach_7_20260101_110000)" 4
}

@test "under a job, the newest run is every rank, in order" {
	recording computing_20260101_090000_000001_job8_rank0_dev0.xpti 80
	recording computing_20260101_100000_000001_job9_rank10_dev0.xpti 10
	recording computing_20260101_100000_000002_job9_rank2_dev0.xpti 2
	same "$(rows task '[.profile,.id]' . | xargs)" '[0,2] [1,10]'
}

@test "any other directory means every profile in it, whatever its name" {
	mkdir traces
	recording traces/$'-b ?\n.jsonl' 1
	recording traces/a.jsonl 2
	echo 'Not a profile.' >traces/README
	same "$(ids traces)" '1 2'
	cd traces
	run -0 xtop task --format csv --columns id -- $'-b ?\n.jsonl'
	same "$output" $'id\n1'
}

@test "doubts are printed once with their count, and fail only under --strict" {
	echo '{"type":"task","rows":3,"id":[0,1,2],"dispatch_ns":[5,5,0],"launch_ns":[1,2,9],"terminate_ns":8}' >in.jsonl
	xtop-read in.jsonl >saved.xts
	run -0 --separate-stderr xtop task saved.xts
	same "${#stderr_lines[@]}" 2
	holds "$stderr" 'warning: tasks end before they begin, and are left out of the figures (reversed_task: 1)'
	holds "$stderr" '(clocks_disagree: 2)'
	run -1 xtop task saved.xts --strict
	run -0 xtop task "$SMALL" --strict
	lacks "$output" warning
}

@test "a large compressed file, which a second thread unpacks, reads like the plain one" {
	gen-tasks 80000 1 >tasks.csv
	gzip -1k tasks.csv
	zstd -qk tasks.csv
	expected=$(xtop-read tasks.csv | xtop-csv task | cksum)
	for packed in tasks.csv.gz tasks.csv.zst; do
		(($(stat -c %s "$packed") > 1300000))
		same "$(xtop-read "$packed" | xtop-csv task | cksum)" "$expected"
		same "$(xtop-read "$packed" | head -c 100 | wc -c)" 100
		truncate -s 1200000 "$packed"
		refuses 1 'data is cut short' xtop map -q "$packed"
	done
}
