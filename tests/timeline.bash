# shellcheck shell=bash
# What a timeline should hold, and what each reader finds in it, as sorted lines:
#   host,TASK,BEGIN,LENGTH,NAME   device,TASK,BEGIN,LENGTH,NAME   span,,BEGIN,LENGTH,NAME
#   arrow,TASK,FROM,TO,TASK
# What never ended has the length -1. Names are in hexadecimal.

# Worked out from the rows by SQLite, whose integers hold any time.
expected_drawing() {
	xtop-read -q --only task,span --keep-launches "$@" | xtop-jsonl 2>/dev/null |
		sed '1s/^/[/; $!s/$/,/; $s/$/]/' >rows.json
	sqlite3 -csv <<-'END' | sed 's/""//' | sort
		create table row as select value as row from json_each(cast(readfile('rows.json') as text));
		create table task as select row->>'id' id, hex(coalesce(row->>'kernel', '(unnamed)')) name,
			row->>'dispatch_ns' d, row->>'launch_ns' l, row->>'terminate_ns' t, row->>'complete_ns' c
			from row where row->>'type' = 'task';
		select 'host', id, d, coalesce(c - d, t - d, -1), name from task
			where d <= coalesce(l, d) and d <= coalesce(c, t, d) and (c not null or coalesce(t >= l, 1));
		select 'device', id, l, coalesce(t - l, -1), name from task where l <= coalesce(t, l);
		select 'arrow', id, d, l, id from task where d <= l and l <= coalesce(t, l);
		select 'span', null, b, coalesce(e - b, -1), name from (
			select row->>'begin_ns' b, row->>'end_ns' e, hex(coalesce(row->>'name', '(unnamed)')) name
			from row where row->>'type' = 'span') where b <= coalesce(e, b);
	END
}

# By the real trace processor. Whatever it complains of becomes a line that nobody expects.
perfetto_drawing() {
	"$SHARED/tools/perfetto-query" "$1" "
		create table drawn as select id, ts, dur, name, category, coalesce(
			extract_arg(arg_set_id, 'debug.task_id'), extract_arg(arg_set_id, 'args.task_id')) task
			from slice where extract_arg(arg_set_id, 'debug.weight') is null;
		create index by_id on drawn(id);
		select case when task is null then 'span' when category = 'host' then 'host' else 'device' end,
			task, ts, dur, hex(name) from drawn where category != 'dispatch'
		union all select 'arrow', a.task, a.ts + a.dur, b.ts, b.task
			from flow join drawn a on a.id = slice_out join drawn b on b.id = slice_in
		union all select 'complaint', name, value, 0, 0 from stats
			where value > 0 and name not like '%duration_ns'" | sed '1d; s/""//' | sort
}

hex_names='function hex(text,  at, out) {
	if (!(" " in code)) for (at = 32; at < 127; at++) code[sprintf("%c", at)] = at
	for (at = 1; at <= length(text); at++) out = out sprintf("%02X", code[substr(text, at, 1)])
	return out
}'

# By Perfetto's field numbers alone, and its rule: in a stable order of time, an end closes the
# latest begin on its track. For small times and plain names.
protobuf_drawing() {
	echo 'syntax = "proto2"; // only enough to tell the names from nested messages
		message Name { optional string _2 = 2; }
		message Names { optional Name _1 = 1; optional Name _2 = 2; optional Name _3 = 3; }
		message Packet { optional Names _12 = 12; }
		message Trace { repeated Packet _1 = 1; }' >names.proto
	protoc --decode Trace names.proto <"$1" | sed 's/^ *_//' | awk -v OFS='\t' '
		/{$/ { path = path "." $1; next }
		/}$/ { sub(/\.[0-9]+$/, "", path) }
		/}$/ && path == "" {
			if (type) print ts, type, track, names[1, category], names[2, name], task, out, into
			type = task = out = into = ""
		}
		/:/ {
			field = path "." ($1 + 0); value = $0; sub(/^[^:]*: "?/, "", value); sub(/"$/, "", value)
			if (field ~ /^.1.12.[123].2$/) text = value
			if (field ~ /^.1.12.[123].1$/) names[substr(field, 7, 1), value] = text
			if (field == ".1.8") ts = value
			if (field == ".1.11.3") category = value
			if (field == ".1.11.4.1") argument = names[3, value]
			if (field == ".1.11.4.4" && argument == "task_id") task = value
			if (field == ".1.11.9") type = value
			if (field == ".1.11.10") name = value
			if (field == ".1.11.11") track = value
			if (field == ".1.11.47") out = value
			if (field == ".1.11.48") into = value
		}' | sort -s -n -k 1,1 | awk -F '\t' -v OFS=, "$hex_names"'
		function show(event, span,  f) {
			split(event, f, "\t")
			if (f[4] != "dispatch")
				print f[6] == "" ? "span" : f[4] == "host" ? "host" : "device", f[6], f[1], span, hex(f[5])
		}
		$2 == 1 { open[$3, ++depth[$3]] = $0 }
		$2 == 2 { at = $3 SUBSEP depth[$3]--; show(open[at], $1 - open[at]); delete open[at] }
		$2 == 3 { show($0, 0) }
		$7 != "" && $2 == 3 { from[$7] = $6 OFS $1 }
		$8 in from { print "arrow", from[$8], $1, $6 }
		END { for (at in open) show(open[at], -1) }' | sort
}

# For small times and plain names.
json_drawing() {
	jq -r 'def ns: . * 1000 | round;
		[.traceEvents[] | select(.ph == "X" or .ph == "B")] |
		(map(select(.flow_out)) | INDEX(.bind_id)) as $from | .[] |
		(select(.cat != "dispatch") |
			[if .args.task_id == null then "span" elif .cat == "host" then "host" else "device" end,
			.args.task_id, (.ts | ns), (.dur // -0.001 | ns), .name]),
		(select(.flow_in) | $from["\(.bind_id)"] as $out |
			["arrow", $out.args.task_id, ($out.ts + $out.dur | ns), (.ts | ns), .args.task_id]) |
		@tsv' "$1" | awk -F '\t' -v OFS=, "$hex_names"'{ $5 = $1 == "arrow" ? $5 : hex($5); print }' | sort
}
