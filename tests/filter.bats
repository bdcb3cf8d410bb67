#!/usr/bin/env bats
load helpers

# keeps IDS EXPR...: as the filter, and as a command's option.
keeps() {
	local expression options=()
	for expression in "${@:2}"; do options+=(--filter "$expression"); done
	xtop-read "$SMALL" >in.xts
	xtop-filter "${@:2}" <in.xts >out.xts
	same "$(rows task .id out.xts | xargs)" "$1"
	same "$(rows task .id "${options[@]}" "$SMALL" | xargs)" "$1"
}

@test "comparisons are exact, and unknown matches nothing" {
	keeps '1 2' 'active>=20us'
	keeps 1 'active > 20us'
	keeps 0 'active<0.02ms'
	keeps '0 2' 'active_ns<=20000'
	keeps '0 2' sub=0
	keeps 1 'sub!=0'
	keeps 0 'bytes=4K'
	keeps 3 unfinished=true
}

@test "text matches whole, or by a regular expression" {
	keeps '1 2' kernel=gemm
	keeps '' kernel=gem
	keeps '0 3' 'kernel~^(fi|sc)'
	keeps '0 3' 'kernel!~mm'
}

@test "arguments compare as numbers, and expressions combine" {
	keeps 2 'args.grid>9'
	keeps 2 kernel=gemm sub=0
}

@test "an expression applies to each event table that has its field" {
	same "$(rows span .name --filter kernel=gemm "$SMALL" | wc -l)" 3
	same "$(rows span .name --filter 'duration<1us' "$SMALL")" '"launch"'
	same "$(rows cache .level --filter sub=1 "$SMALL")" ''
	same "$(rows device .id --filter id=3 "$SMALL")" 0
}

@test "results filter like events" {
	printf '%s\n' '{"type":"task","id":0}' '{"type":"sum","rows":2,"total_ns":[5,2000]}' | xtop-read >in.xts
	xtop-filter 'total>1us' <in.xts >out.xts
	same "$(rows sum .total_ns out.xts)" 2000
	same "$(rows task .id out.xts)" 0
}

@test "a wrong expression is misuse, and lets no row through" {
	refuses 2 "unknown key 'colour'" xtop task "$SMALL" --filter colour=red
	refuses 2 'active takes a time' xtop task "$SMALL" --filter 'active>soon'
	refuses 2 'expected FIELD' xtop task "$SMALL" --filter active
	refuses 2 "bad filter 'kernel~('" xtop task "$SMALL" --filter 'kernel~('
	xtop-read "$SMALL" >in.xts
	run -2 bash -c 'xtop-filter colour=red <in.xts >out.xts'
	run -1 --separate-stderr xtop-csv <out.xts
	same "$output" ''
}
