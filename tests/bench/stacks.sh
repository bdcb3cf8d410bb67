#!/usr/bin/env bash
# From 100,000 DWARF samples in perf.data to a report with inlined frames, against perf report and
# Hotspot's parser; and what sampling at 999 Hz costs the program that is sampled.
# shellcheck source=common.bash
source "${0%/*}/common.bash"

"$BENCH/../../.ci/install-packages" <(echo linux-perf hotspot libc6-dbg)
perfparser=$(dpkg -L hotspot | grep '/hotspot-perfparser$')
unset DEBUGINFOD_URLS
if ! perf record -q -N -e cpu-clock:u -o /dev/null true; then
	echo '  skipped: perf events are refused here'
	finish
fi

# The subject is a real program with debug information: a copy of xtop, which a later build
# leaves alone. It works for ten seconds of CPU time in user code, sampled at 10 kHz.
made stacks-trace.json gen-trace 40 2>/dev/null
subject=$DATA/stacks-subject
if [[ ! -e stacks.data ]]; then
	mkdir -p "$subject"
	cp -r "$XTOP_BUILD"/{bin,libexec} "$subject"
	# shellcheck disable=SC2016
	PATH=$subject/bin:$PATH perf record -q -N -e cpu-clock:u -F 10000 --call-graph dwarf -m 8M -o stacks.part -- bash -c '
		until (($(cut -d " " -f 16 /proc/$$/stat) >= 10 * $(getconf CLK_TCK))); do
			xtop map stacks-trace.json && xtop convert -o /dev/null stacks-trace.json
		done' >/dev/null 2>&1
	mv stacks.part stacks.data
fi

ours=('xtop stacks --top-down' 'xtop stacks --top-down stacks.data 2>/dev/null')
versus 'perf report --stdio' 'perf report -i stacks.data --stdio 2>/dev/null' "${ours[@]}"
target "CPU against perf report's" "$cpu_ratio" 0.1
versus 'hotspot-perfparser' "$perfparser --input stacks.data --output /dev/null 2>/dev/null" "${ours[@]}"
target "CPU against hotspot-perfparser's" "$cpu_ratio" 0.5
target 'peak MB' "$peak" 200

# perf counts an inlined function's samples for the function that holds it. Code without a symbol
# is told by its address, perf counts some stubs for _init, and it cannot name the vDSO without its
# cache, so all those count as one.
totals() {
	awk -F '\t' '{ samples[$2 ~ /0x|@plt|unknown|^_init$|^__vdso_/ ? "unnamed" : $2] += $1 }
		END { for (name in samples) print samples[name], name }' | sort -k 1,1nr -k 2
}
perf report -i stacks.data --stdio --no-children --no-inline -g none -F sample,sym -t $'\t' 2>/dev/null |
	sed -n 's/^ *\([0-9]*\) *\t\[.\] \([^@]*\(@plt\)\?\).*/\1\t\2/p' | sed 's/ *$//' | totals >stacks-perf.txt
xtop stacks --no-inline --limit 0 --format jsonl stacks.data 2>/dev/null |
	jq -r 'select(.self_samples > 0) | [.self_samples, .symbol] | @tsv' | totals >stacks-xtop.txt
awk '{ samples += $1 } END { print "  " samples " samples in " NR " functions" }' stacks-perf.txt
agree 'self counts, in stacks-xtop.txt and stacks-perf.txt' "$(cksum <stacks-xtop.txt)" "$(cksum <stacks-perf.txt)"

# The program times itself, which leaves out xtop's start and end. Runs alternate, and the
# quickest of each kind counts. perf without stacks shows what the timer's interrupts cost by
# themselves, which in a virtual machine may be more than the target allows.
# shellcheck disable=SC2016
work='TIMEFORMAT=%R; { time zstd -q -12 -c stacks-trace.json >/dev/null; } 2>>"$0"'
rm -f stacks-{alone,bare,sampled}.txt
for ((run = 0; run < 5 * RUNS; run++)); do
	bash -c "$work" stacks-alone.txt
	perf record -q -N -e cpu-clock -F 999 -o /dev/null bash -c "$work" stacks-bare.txt
	xtop-capture --sample=999 -- bash -c "$work" stacks-sampled.txt >/dev/null 2>&1
done
alone=$(sort -n stacks-alone.txt | head -n 1) sampled=$(sort -n stacks-sampled.txt | head -n 1)
echo "zstd takes $alone s alone, $(sort -n stacks-bare.txt | head -n 1) s under perf without stacks, and $sampled s under xtop"
target 'slowdown at 999 Hz, per cent' "100 * ($sampled / $alone - 1)" 2
finish
