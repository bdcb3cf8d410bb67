#!/usr/bin/env bats
# shellcheck disable=SC2154 # serving.bash sets the variables.
load helpers
load drawing
load serving

get() {
	curl -q -sS --noproxy '*' --max-time 60 --path-as-is "$@"
}

status_of() {
	get -o /dev/null -w '%{http_code}' "$@"
}

listed() {
	get "$root" | sed -n 's/^<tr><td class="label"><a[^>]*>\([^<]*\).*/\1/p' | sort
}

@test "a file has a timeline, an overview, and the trace that convert writes" {
	xtop import -q "$SMALL" -o a.xpti
	serve a.xpti --stages --filter 'active>5us' --debug
	holds "$(get "$address")" 'data-ui="https://ui.perfetto.dev/"'
	holds "$(get "${root}0/")" '<a class="button" href="timeline">'
	xtop convert a.xpti --stages --filter 'active>5us' -o expected
	get "${root}0/trace" | cmp - expected
	get "${root}0/trace" | cmp - expected
	same "$(grep -c 'xtop convert' "$BATS_TEST_TMPDIR/log")" 1
}

@test "a page's cut replaces the command's, and is measured first" {
	cat >a.jsonl <<-'END'
		{"type":"span","name":"step","role":"step","step":3,"begin_ns":1000,"end_ns":2000}
		{"type":"span","name":"step","role":"step","step":4,"begin_ns":5000,"end_ns":6000}
		{"type":"task","dispatch_ns":1100,"launch_ns":1200,"terminate_ns":1300}
		{"type":"task","dispatch_ns":5100,"launch_ns":5200,"terminate_ns":7000}
	END
	serve a.jsonl --most-events 3 --step 3
	figures='[.events, .most_events, .first_step, .last_step, .view_begin_ns, .view_end_ns]'
	same "$(get "${root}0/size" | jq -c "$figures")" '[2,3,3,3,1000,2000]'
	same "$(get "${root}0/size?from=0&to=" | jq -c "$figures")" '[4,3,3,4,1000,7000]'
	same "$(get "${root}0/size?step=4" | jq -c "$figures")" '[2,3,4,4,5000,7000]'
	same "$(get "${root}0/size?from=4us&to=4.5us" | jq -c "$figures")" '[2,3,4,4,5000,5500]'
	get "${root}0/trace?step=4" | cmp - <(xtop convert a.jsonl --step 4 -o -)
	holds "$(get "${root}0/trace?step=9")" 'has no step 9'
	same "$(status_of "${root}0/size?from=soon")" 422
	holds "$(get "${root}0/trace?to=--output=oops")" 'takes a time'
	same "$(echo *)" a.jsonl
}

@test "a directory lists every run, attach session and trace, with names as text" {
	mkdir -p runs/attach_77
	xtop import -q "$SMALL" -o runs/attach_77/session_5_dev0.xpti
	for run in 20260101_000000_1_dev0 20260101_000000_1_dev1 20260102_000000_1_dev0; do
		cp runs/attach_77/session_5_dev0.xpti "runs/computing_$run.xpti"
	done
	cp "$SMALL" 'runs/<b>"a.jsonl'
	xtop convert -q "$SMALL" -o runs
	echo 'a secret' >runs/notes.txt
	serve runs
	same "$address" "$root"
	same "$(listed)" '&lt;b&gt;&quot;a.jsonl
attach_77/session_5_dev0.xpti
computing_20260101_000000_1
computing_20260102_000000_1_dev0.xpti
small.perfetto-trace'
	for link in $(get "$root" | grep -o 'href="[0-9][^"]*' | cut -d'"' -f2 | sort -u); do
		get -f "$root$link" >page
		run -1 grep '<b>"a' page
	done
}

@test "several profiles are also listed together" {
	cp "$SMALL" a.jsonl
	cp "$SMALL" b.jsonl
	serve a.jsonl b.jsonl
	same "$(listed)" $'a and 1 more, together\na.jsonl\nb.jsonl'
	get "${root}2/trace" | cmp - <(xtop convert -q a.jsonl b.jsonl -o -)
}

@test "a Perfetto trace is served as it is" {
	xtop convert -q "$SMALL"
	refuses 2 'can only be shown as it is' xtop open -p 0 small.perfetto-trace --step 1
	serve small.perfetto-trace
	get "${root}0/trace" | cmp - small.perfetto-trace
	same "$(status_of "${root}0/")" 404
}

@test "it answers only its own Host and token, GET and HEAD, and what it listed" {
	mkdir -p ui/v1
	echo index >ui/index.html
	echo code >ui/v1/engine.wasm
	echo secret >secret.txt
	ln -s ../secret.txt ui/link.txt
	serve "$SMALL" --ui ui
	echo late >ui/late.txt
	grep -q "^ *[0-9]*: 0100007F:$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp
	same "$(get "${root}ui/")" index
	holds "$(get -I "${root}ui/v1/engine.wasm")" 'Content-Type: application/wasm'
	lacks "$(get -i "$address")" ui.perfetto.dev
	same "$(status_of -H "Host: localhost:$port" "$address")" 200
	for host in "example.test:$port" "localhost.example.test:$port" localhost:1 ''; do
		same "$(status_of -H "Host: $host" "$address")" 403
	done
	same "$(status_of -X POST "$address")" 405
	for path in / /0/trace /00000000000000000000000000000000/0/trace; do
		same "$(status_of "http://127.0.0.1:$port$path")" 404
	done
	for path in 1/ -1/trace 0/x ui/../secret.txt ui/%2e%2e%2fsecret.txt ui/link.txt ui/late.txt secret.txt; do
		same "$(status_of "$root$path")" 404
	done
}

@test "a busy port and bad input get one line" {
	serve "$SMALL"
	refuses 1 "port $port is already in use" xtop open -p "$port" "$SMALL"
	mkdir empty
	echo nonsense >bad.txt
	refuses 1 'no profile in' xtop open -p 0 empty
	refuses 1 'no format' xtop open -p 0 bad.txt
	refuses 1 'cannot open' xtop open -p 0 missing.xpti
	refuses 1 'has no index.html' xtop open -p 0 --ui empty "$SMALL"
	refuses 2 'up to 65535' xtop open -p 70000 "$SMALL"
	refuses 2 nonsense xtop open -p 0 --filter nonsense=1 "$SMALL"
}

@test "a file that changes is read again, and one that breaks says why" {
	cp "$SMALL" a.jsonl
	serve a.jsonl
	same "$(status_of "${root}0/")" 200
	echo nonsense >a.jsonl
	holds "$(get "${root}0/")" 'no format'
}

@test "the browser gets the address" {
	printf '#!/bin/sh\necho "$@" >opened\n' >browser
	chmod +x browser
	BROWSER=./browser serve "$SMALL"
	soon test -s opened
	same "$(<opened)" "$address"
}

@test "a pipe is served, and its copy goes when the server does" {
	serve - < <(cat "$SMALL")
	same "$(get "${root}0/size" | jq .events)" "$(grep -cE '"type":"(task|span|cache|counter|sample)"' "$SMALL")"
	stop
	same "$(ls -A "$TMPDIR")" ''
}

@test "stopping the server ends a command that is under way" {
	cp "$SMALL" a.jsonl
	serve a.jsonl
	rm a.jsonl
	mkfifo a.jsonl
	get "${root}0/trace" >/dev/null 2>&1 3>&- &
	exec 7>a.jsonl # returns once the command has the pipe open, and then keeps it waiting
	stop
	soon bash -c '! (echo >&7)'
	same "$(ls -A "$TMPDIR")" ''
}
