#!/usr/bin/env bats
load helpers
load drawing

# section ID FILE: its lines, with a | for each cell and no other markup.
section() {
	sed -n "/<section id=\"$1\"/,/<\/section>/p" "$2" | sed 's/<t[dh][^>]*>/|/g; s/<[^>]*>//g'
}

@test "the page has the figures, and refers to nothing outside itself" {
	printf 'kernel,launch_ns,terminate_ns\nsmall,0,1000000\nbig,5000000,8000000\n' >a.csv
	run -0 xtop map --html a.csv
	same "$output" '[xtop] Wrote a.html'
	same "$(section kernel a.html | cut -s -d'|' -f2,8,9)" $'Kernel|Total|Share\nbig|3.00 ms|75.0%\nsmall|1.00 ms|25.0%'
	holds "$(section breakdown a.html)" '|2|8.00 ms|4.00 ms|4.00 ms|'
	holds "$(section findings a.html)" 'idle for 50.0%'
	holds "$(section summary a.html)" "$(xtop map a.csv | grep device_idle)"
	same "$(grep -oE '(src|href)="[^,"]*' a.html | xargs -d '\n')" 'href="data: src="data:image/svg+xml;base64'
	run -1 grep -E 'url\(|@import|<script|id="(flame|rank|step)"' a.html
}

@test "a long table keeps its costliest rows, and says how to see the rest" {
	{ echo kernel,launch_ns,terminate_ns && seq 40 | awk '{ n = $1 * 7 % 41; print "k" n ",0," n }'; } >a.csv
	xtop map --html a.csv
	same "$(section kernel a.html | cut -s -d'|' -f2 | xargs)" "Kernel $(seq -f k%g 40 -1 26 | xargs)"
	holds "$(section kernel a.html)" '15 of 40 rows. For all of them: xtop kernels a.csv'
}

@test "a job's page names the late rank, and has steps and culprits" {
	for rank in 0 1 2; do gen-job --rank $rank --ranks 3 --late 2 >"r$rank.json"; done
	xtop map --html -q r?.json --timeline there
	holds "$(section rank r0-all.html | grep yes)" '|2|'
	same "$(section rank r0-all.html | grep -c yes)" 1
	holds "$(section culprit r0-all.html)" '|host|'
	holds "$(cat r0-all.html)" '<a href="there?step=1">'
}

@test "samples bring a flame graph, and no tasks no plots" {
	echo 'main;solve 10' >a.folded
	xtop map --html -q a.folded
	holds "$(section flame a.html)" solve
	run -1 grep 'id="plots"' a.html
}

@test "names stay text, and warnings are on the page" {
	name="\"'><img src=x>&"
	jq -nc --arg name "$name" '{type: "device", id: 0, name: $name}, {type: "meta", key: "command", value: $name},
		{type: "span", name: $name, begin_ns: 0, end_ns: 9},
		{type: "task", device: 0, kernel: $name, launch_ns: 0, terminate_ns: 5},
		{type: "task", device: 0, kernel: $name, launch_ns: 9, terminate_ns: 5}' >"$name.jsonl"
	xtop map --html "$name.jsonl" -o a.html
	run -1 grep '<img src=x' a.html
	holds "$(section kernel a.html)" '|&quot;&apos;&gt;&lt;img src=x&gt;&amp;|'
	holds "$(grep -F Warning: a.html)" 'reversed_task: 1'
}

@test "bad input leaves no page, and an input is never overwritten" {
	echo nonsense >bad.txt
	refuses 1 'no format' xtop map --html bad.txt
	cp "$SMALL" a.jsonl
	refuses 1 'will not overwrite the input' xtop map --html a.jsonl -o a.jsonl
	same "$(echo *)" 'a.jsonl bad.txt'
}
