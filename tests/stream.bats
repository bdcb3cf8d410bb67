#!/usr/bin/env bats
# The stream's forms and protocol. Messages are spelled out in bytes, as msgpack defines them.
load helpers

HEADER='\x82\xa4type\xa6header\xa7version\x01' END='\x81\xa4type\xa3end'

stream() {
	printf '%b' "$HEADER" "$@" "$END"
}

@test "every column form decodes, with its own way to say unknown" {
	stream '\x87\xa4type\xa4task\xa4rows\x02' '\xa6device\x07' '\xa2id\x92\x05\xc0' \
		'\xa3sub\x81\xa3i32\xc4\x08\xff\xff\xff\xff\x00\x00\x00\x80' \
		'\xa6kernel\x82\xa4dict\x92\xa1a\xa1b\xa3i32\xc4\x08\x01\x00\x00\x00\x00\x00\x00\x80' \
		'\xa9launch_ns\x81\xa3i64\xc4\x10\x00\x00\x00\x00\x00\x00\x00\x80\xff\xff\xff\xff\xff\xff\xff\x7f' \
		'\x83\xa4type\xa7counter\xa4rows\x02' \
		'\xa5value\x81\xa3f64\xc4\x10\x00\x00\x00\x00\x00\x00\xf8\x3f\x00\x00\x00\x00\x00\x00\xf8\x7f' >in.xts
	run -0 xtop-jsonl <in.xts
	same "$output" '{"type":"header","version":1}
{"type":"task","id":5,"kernel":"b","device":7,"sub":-1}
{"type":"task","device":7,"launch_ns":9223372036854775807}
{"type":"counter","value":1.5}
{"type":"counter"}
{"type":"end"}'
}

@test "the saved stream of format 1 still opens whole" {
	run -0 --separate-stderr xtop-jsonl <"$FIXTURES/format-1.xts"
	same "$(sort <<<"$output")" "$(sort "$FIXTURES/format-1.jsonl")"
}

@test "--rows writes one plain map a row" {
	echo '{"type":"task","rows":2,"id":[1,2],"kernel":"k"}' >in.jsonl
	xtop-read --rows in.jsonl >out.xts
	printf '%b' '\x83\xa4type\xa4task\xa2id\x01\xa6kernel\xa1k' '\x83\xa4type\xa4task\xa2id\x02\xa6kernel\xa1k' "$END" >tail.xts
	tail -c "$(wc -c <tail.xts)" out.xts | cmp - tail.xts
}

@test "tables and columns from a later release pass through filters" {
	stream '\x83\xa4type\xa4task\xa2id\x01\xa5watts\xcb\x40\x04\x00\x00\x00\x00\x00\x00' \
		'\x82\xa4type\xa4task\xa2id\x02' '\x82\xa4type\xa5novel\xa3hot\xc3' >in.xts
	xtop-filter id=1 <in.xts >filtered.xts
	xtop-sort task --sort watts <filtered.xts >sorted.xts
	same "$(rows task . sorted.xts)" '{"type":"task","id":1,"watts":2.5}'
	same "$(rows novel . sorted.xts)" '{"type":"novel","hot":true}'
}

@test "a stream cut anywhere is an error" {
	stream '\x82\xa4type\xa4task\xa2id\x01' >whole.xts
	for ((size = 0; size < $(wc -c <whole.xts); size++)); do
		head -c "$size" whole.xts >cut.xts
		if xtop-csv <cut.xts >/dev/null 2>error; then false; else same "$? $(wc -l <error)" '1 1'; fi
	done
	refuses 1 'cut short, at batch 3 (byte 37)' xtop-csv <cut.xts
}

@test "a malformed batch is refused, and the message says why" {
	while read -r batch reason; do
		stream "$batch" >in.xts
		refuses 1 "$reason" xtop-csv <in.xts
	done <<-'END'
		\x83\xa4type\xa4task\xa4rows\x02\xa2id\x91\x01 length differs
		\x82\xa4type\xa4task\xa2id\xa1x not of its column's type
		\x82\xa4type\xa4task\xa6kernel\x82\xa4dict\x90\xa3i32\xc4\x04\x00\x00\x00\x00 outside its dict
		\x83\xa4type\xa4task\xa4rows\xce\xff\xff\xff\xff\xa2id\x01 over 4,194,304 cells
		\x81\xa2id\x01 not a map with a 'type'
		\xc1 malformed
	END
}

@test "a batch over 16 MiB and a newer version are refused" {
	printf '%b' "$HEADER" '\x82\xa4type\xa4task\xa6kernel\xdb\x7f\x00\x00\x00' >in.xts
	truncate -s 40M in.xts
	refuses 1 'over 16 MiB' xtop-csv <in.xts
	printf '%b' '\x82\xa4type\xa6header\xa7version\x02' "$END" >in.xts
	refuses 1 'version 2, and this xtop reads up to 1; upgrade' xtop task in.xts
}

@test "a failed stage gives the only message, and its status" {
	refuses 1 "xtop-read: cannot open 'absent'" xtop task absent
	same "$output" ''
	refuses 2 "xtop-sort: --limit takes a whole number" xtop task "$SMALL" --limit many
	same "$output" ''
	refuses 2 "xtop-list: unknown format 'xml'" xtop task "$SMALL" --format xml
}

@test "an end is held back, so a failure after it is still seen" {
	{ stream && printf '%b' '\x81\xa4type\xa5abort'; } >in.xts
	run -1 bash -c 'xtop-filter id=1 <in.xts >out.xts'
	lacks "$(tr -d '\0' <out.xts)" end
	refuses 1 'the program that wrote it failed' xtop-csv <out.xts
}

@test "profiles may follow one another" {
	xtop-read "$SMALL" >one.xts
	cat one.xts one.xts >two.xts
	run -0 xtop task two.xts --filter id=1 --format csv --columns profile,kernel
	same "$output" $'profile,kernel\n0,gemm\n1,gemm'
	xtop-jsonl <two.xts >two.jsonl
	run -0 xtop task two.jsonl --filter id=1 --json
	same "$(jq -c 'map(.profile)' <<<"$output")" '[0,1]'
}

@test "a closed pipe ends a filter quietly, even if SIGPIPE was ignored" {
	gen-tasks 50000 1 >in.csv
	run -0 --separate-stderr bash -c "trap '' PIPE; xtop-read in.csv | xtop-csv | head -n 1 >/dev/null; echo \${PIPESTATUS[1]}"
	same "$output$stderr" 141
}

@test "binary is not written to a terminal" {
	run -2 script -qec "xtop-read '$SMALL'" /dev/null
	holds "$output" 'will not write a binary stream to a terminal'
}
