#!/usr/bin/env bats
# What needs a browser is in flame/browser.bats.
load helpers

# Each frame's name, level, start and width.
places() {
	sed -n 's/.*data-place="\([^"]*\)"[^>]*><title>\(.*\)/\2 \1/p' "$1" | awk '{ print $1, $2, $3 + 0, $4 + 0 }' | paste -sd ,
}

# tooltip FILE NAME: its lines, and the frame's colour.
tooltip() {
	tr '\n' '|' <"$1" | grep -oP "<title>$2\|\K.*?fill=\"#\w+" | sed 's/<.*#/ #/'
}

setup() {
	enter_scratch
	printf '%s\n' 'main;solve;add_[i] 5' 'main;parse;add 2' 'main;parse 2' 'main 1' >app.folded
}

@test "frames are as wide as their cost, in order of name, in a file that needs nothing else" {
	run -0 xtop flame app.folded
	holds "$output" 'Wrote app.svg'
	same "$(places app.svg)" 'all 0 0 1,main 1 0 1,parse 2 0 0.4,add 3 0 0.2,solve 2 0.4 0.5,add 3 0.4 0.5'
	holds "$(tooltip app.svg parse)" '4 samples, 40.0%|self: 2 samples, 20.0%'
	same "$(grep -c 'class="frame inlined"' app.svg)" 1
	same "$(grep -cE 'href|src=|url\(|@import' app.svg)" 0
}

@test "--reverse merges from the innermost frames, and --threshold leaves out the small" {
	sed -i 's/_\[i\]//' app.folded
	xtop flame app.folded --reverse --threshold 30 -o - >reversed.svg
	same "$(places reversed.svg)" 'all 0 0 1,add 1 0 0.7,solve 2 0 0.5,main 3 0 0.5'
}

@test "--diff shows what grew, shrank and vanished" {
	printf '%s\n' 'main;gone 10' 'main;grown 10' 'main;same 10' >old.folded
	printf '%s\n' 'main;grown 50' 'main;same 10' >new.folded
	xtop flame --diff old.folded new.folded
	same "$(tooltip new.diff.svg grown)" 'before: 10 samples, 33.3%|after: 50 samples, 83.3%|change: +400.0% #f2665c'
	same "$(tooltip new.diff.svg gone)" 'before: 10 samples, 33.3%|after: 0 samples, 0.0% #5b9cf0'
	holds "$(tooltip new.diff.svg same)" 'change: +0.0% #e6e7ea'
	xtop flame --diff --normalize old.folded new.folded -o shares.svg
	holds "$(tooltip shares.svg same)" 'change of share: -50.0%'
	refuses 1 'needs two profiles' xtop flame --diff old.folded
}

@test "names and titles stay text" {
	printf 'main;<script>&"]]>\033[2J\xef\xbf\xbf\xff 1\n' >odd.folded
	xtop flame odd.folded --title '<b>&'
	holds "$(cat odd.svg)" '<title>&lt;script&gt;&amp;&quot;]]&gt;\x1b[2J��'
	holds "$(cat odd.svg)" '>&lt;b&gt;&amp;</text>'
	same "$(grep -c '<script' odd.svg)" 1
}

@test "a picture of part of a profile says which" {
	xtop flame "$FIXTURES/stacks/joined.jsonl" --device-idle -o idle.svg
	holds "$(cat idle.svg)" ' ns · while a device was idle'
}

@test "the number of frames is bounded" {
	awk 'BEGIN { for (n = 0; n < 30000; n++) print "main;f" n, 1 + n % 7 }' >wide.folded
	xtop flame wide.folded --threshold 0
	frames=$(grep -c '<g class="frame"' wide.svg)
	((frames > 5000 && frames <= 15001))
	grep -q 'frames under 0.004% left out' wide.svg
}

@test "a failure leaves no file, and an input is never overwritten" {
	refuses 1 'no CPU samples' xtop flame "$SMALL" -o none.svg
	refuses 1 'leaves no sample' xtop flame app.folded --filter tid=1 -o none.svg
	[[ ! -e none.svg ]]
	refuses 1 'will not overwrite' xtop flame app.folded -o app.folded
}
