#!/usr/bin/env bats
load helpers

@test "--explain prints a pipeline that does the same when typed" {
	cp "$SMALL" "it's \$(here) *.jsonl"
	arguments=(task "it's \$(here) *.jsonl" --filter 'active>5us' --sort=overhead --format csv)
	run -0 xtop --explain "${arguments[@]}"
	holds "$output" '| xtop-sort task'
	same "$(bash -c "$output")" "$(xtop "${arguments[@]}")"
	same "$(xtop "${arguments[@]}" | cut -d, -f1 | xargs)" 'id 2 1'
}

@test "an unknown command or option is misuse" {
	refuses 2 'nonsense is not a command' xtop nonsense
	refuses 2 'is not a command' xtop ../bin/xtop
	refuses 2 "xtop task: unknown option '--nonsense'" xtop task --nonsense
	refuses 2 "option '--limit' needs a value" xtop task --limit
	refuses 2 "the memory budget 'lots'" bash -c "XTOP_MEMORY=lots xtop-csv </dev/null"
	run -2 xtop
}

@test "xtop NAME runs an xtop-NAME from PATH" {
	printf '#!/bin/sh\necho "hello $*"; exit 5\n' >xtop-greet
	chmod +x xtop-greet
	PATH=$PWD:$PATH run -5 xtop greet 'to all'
	same "$output" 'hello to all'
}

@test "the driver works through a link, with nothing else on PATH" {
	ln -s "$XTOP_BUILD/bin/xtop" link
	same "$(PATH=/usr/bin:/bin ./link task "$SMALL" --json | jq length)" 4
}

@test "the user's own variables are not taken for options" {
	same "$(sort=x list=y memory=4G selection=z xtop task "$SMALL" --json | jq length)" 4
}

# Options that every command shares are in xtop(1).
@test "every command and filter has --help, and a manual page with each option in it" {
	for program in "$XTOP_BUILD"/bin/xtop-* "$XTOP_BUILD"/libexec/xtop/*; do
		name=${program##*/}
		[[ $name != *.sh ]] || continue
		if [[ $name == xtop-* ]]; then
			help=$("$name" --help)
			same "$("$name" --version)" "$name $(xtop --version | cut -d' ' -f2)"
		else
			help=$(xtop "$name" --help)
			holds "$(xtop --help)" "  $name "
		fi
		manual=$(cat "$ROOT/man/xtop-${name#xtop-}.1" "$ROOT/man/xtop.1")
		while read -r option; do
			[[ $manual == *"Fl ${option#-}"* ]] || { echo "$name: $option is not in the manual" && false; }
		done < <(grep -oE '^ +(-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+')
	done
}

@test "with no input, an inherited pipe that is empty or silent yields to ./xtop" {
	mkdir xtop
	cp "$SMALL" xtop
	script='xtop task -q --json | jq length; exit'
	same "$(: | bash -c "$script")" 4
	mkfifo silent
	same "$(bash -c "$script" <>silent)" 4
	same "$(: | setsid --wait xtop task -q --json | jq length)" 4
	same "$(printf 'kernel,launch_ns,terminate_ns\nk,1,2\n' | bash -c "$script")" 1
	refuses 1 "'standard input': it is empty" bash -c ': | xtop task; exit'
}
