#!/usr/bin/env bats
# The sampler, on a program whose stacks and times are known from its source. Counts are held to
# wide bounds: a busy machine must not fail them.
# shellcheck disable=SC2016
load helpers
load perf_data

setup_file() {
	export BUSY=$BATS_FILE_TMPDIR/busy
	build_busy "$BUSY" -fomit-frame-pointer
}

setup() {
	enter_scratch
	local refusal
	refusal=$(xtop-capture --sample -- true 2>&1 >/dev/null) || true
	[[ $refusal != *'perf events are refused'* ]] || skip "$refusal"
	privileged=1
	[[ $refusal != *'left out'* ]] || privileged=
}

teardown() {
	[[ ! ${target-} ]] || kill -- "$target" 2>/dev/null || true
}

# samples_in PATTERN: how many of the samples on the CPU in out.xts have a matching stack.
samples_in() {
	chains 'select(.event != "off-cpu") | $chain | map(.symbol) | join(";")' out.xts >stacks
	grep -cE -- "$1" stacks || true
}

# between VALUE LEAST MOST
between() {
	(($1 >= $2 && $1 <= $3)) || { echo "$1 is not between $2 and $3" && false; }
}

@test "stacks are whole without frame pointers, in threads and children too" {
	xtop-capture --sample=2000 -- "$BUSY" family 100 >out.xts
	between "$(samples_in '^_start;.*;main;family;worker;middle;leaf;churn')" 100 300
	between "$(samples_in '^[_a-z]*clone3?;[^;]*;worker;middle;leaf;churn|^libc[^;]*;[^;]*;worker;middle;leaf;churn')" 100 300
	same "$(rows sample 'select(.event == "cpu-clock") | .weight' out.xts | sort -u)" 500000
	same "$(rows thread 'select(.tid) | .name' out.xts | sort -u | grep -E 'child|helper' | xargs)" 'child helper'
	same "$(warned out.xts)" ''
	same "$(ls -A "$TMPDIR")" ''
}

@test "a stack goes on through a signal handler" {
	xtop-capture --sample -- "$BUSY" signal 50 >out.xts
	between "$(samples_in '^_start;.*;main;.*;handler;leaf')" 25 75
}

@test "a stack goes on through generated code that keeps a frame pointer" {
	[[ $HOSTTYPE == x86_64 ]] || skip 'the generated code is for x86-64'
	xtop-capture --sample -- "$BUSY" jit 50 >out.xts
	between "$(samples_in '^_start;.*;main;generated;\[jit\]\+0x[0-9a-f]*;leaf')" 25 75
}

@test "a stack larger than its copy is reported, and the cure works" {
	xtop-capture --sample -- "$BUSY" deep 50 >out.xts
	between "$(samples_in '^\[cut off\];(deep;)+leaf')" 25 75
	holds "$(warned out.xts)" 'record with a larger --stack-size'
	xtop-capture --sample --stack-size 64K -- "$BUSY" deep 50 >out.xts
	between "$(samples_in ';main;(deep;){41}leaf')" 25 75
	same "$(warned out.xts)" ''
}

@test "--stack-size 0 follows frame pointers" {
	build_busy busy -fno-omit-frame-pointer
	xtop-capture --sample --stack-size 0 -- ./busy deep 50 >out.xts
	between "$(samples_in 'main;(deep;){41}leaf')" 25 75
}

@test "a sleep is an off-CPU spell, with its stack where that is allowed" {
	xtop-capture --sample -- "$BUSY" nap 300 >out.xts
	chains 'select(.event == "off-cpu" and .args == null and .weight > 250e6 and .weight == .end_ns - .ts_ns) |
		"spell " + ($chain | map(.symbol) | join(";"))' out.xts >spells
	if [[ $privileged ]]; then holds "$(<spells)" ';main;nap;'; else same "$(<spells)" 'spell '; fi
}

@test "attaching finds the threads, children and code that are already there" {
	setsid "$BUSY" family 20000 3>&- &
	local leader=$!
	target=-$leader
	until grep -qs helper /proc/$leader/task/*/comm; do sleep 0.02; done
	xtop-capture --sample --pid $leader --duration 300ms >out.xts
	between "$(samples_in '^_start;.*;main;family;worker;middle;leaf')" 3 400
	same "$(rows sample 'select(.event == "cpu-clock") | .tid' out.xts | sort -u | wc -l)" 2
	same "$(rows thread 'select(.tid) | .name' out.xts | sort -u | xargs)" 'child helper'
}

@test "code that was loaded during --delay is named" {
	xtop-capture --sample --delay 100ms -- "$BUSY" plain 400 >out.xts
	between "$(samples_in '^_start;.*;main;middle;leaf')" 100 420
}

@test "another event can be sampled" {
	xtop-capture --sample --event page-faults -- "$BUSY" plain 1 >out.xts
	same "$(rows sample 'select(.event != "off-cpu") | .event' out.xts | sort -u)" '"page-faults"'
	refuses 2 "unknown event 'cycels'" xtop-capture --sample --event cycels -- true
	refuses 2 'cannot sample at 0 Hz' xtop-capture --sample=0 -- true
	refuses 2 'at most 64K' xtop-capture --sample --stack-size 1M -- true
}

@test "--all-cpus sees other processes" {
	"$BUSY" plain 20000 3>&- &
	target=$!
	xtop-capture --sample --all-cpus -- sleep 0.3 >out.xts 2>err
	[[ $(<err) != *'other processes'* ]] || skip "$(<err)"
	between "$(rows sample "select(.pid == $target)" out.xts | wc -l)" 3 5000
}

@test "an ordinary user gets user code, and is told what is left out" {
	(($(</proc/sys/kernel/perf_event_paranoid) == 2)) || skip 'kernel.perf_event_paranoid is not 2'
	local as_user=()
	((EUID)) || as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups)
	open=$(mktemp -d /tmp/xtop-test.XXXXXX)
	cp -r "$XTOP_BUILD"/{bin,lib} "$BUSY" "$open"
	chmod -R a+rX "$open"
	TMPDIR=/tmp "${as_user[@]}" "$open/bin/xtop-capture" --sample --all-cpus -- "$open/busy" plain 50 >out.xts 2>err || true
	rm -r "$open"
	holds "$(<err)" 'other processes, time in the kernel, kernel frames and off-CPU stacks are left out; run as root, or'
	between "$(samples_in '^_start;.*;main;middle;leaf')" 25 75
	same "$(rows frame 'select(.module == "[kernel]")' out.xts)" ''
	same "$(warned out.xts)" ''
}
