# shellcheck shell=bash
# Sourced by each benchmark. Inputs and peers are made once, and kept in XTOP_BENCH_DIR.
set -euo pipefail

BENCH=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
XTOP_BUILD=${XTOP_BUILD:-$BENCH/../../build}
DATA=${XTOP_BENCH_DIR:-$XTOP_BUILD/bench}
RUNS=${XTOP_BENCH_RUNS:-3}
export PATH=$XTOP_BUILD/bin:$XTOP_BUILD/tests/bench:$DATA/duckdb/bin:$PATH LC_ALL=C
mkdir -p "$DATA"
cd "$DATA"
missed=0 answer=$DATA/answer.$$ peer_answer=$DATA/peer-answer.$$

need_duckdb() {
	type -P duckdb >/dev/null || micromamba create -y -q -p "$DATA/duckdb" -c conda-forge duckdb-cli=1.5.1
}

# made FILE COMMAND...: keeps the command's output as FILE, unless that is there already.
made() {
	[[ -e $1 ]] || { "${@:2}" >"$1.$$" && mv "$1.$$" "$1"; }
}

# tasks_file COUNT: makes tasks-COUNT.xpti.
tasks_file() {
	[[ -e tasks-$1.xpti ]] || gen-tasks "$1" 1 | xtop import -q - -o "tasks-$1.xpti"
}

# best LABEL RUNS: of the lines that `resources` printed, takes the least times and the most space.
# Sets cpu, user and wall (seconds), and peak and spilled (MB).
best() {
	read -r cpu wall peak user spilled < <(awk 'NF {
		for (at = 1; at <= NF; at++)
			if (!seen || (at == 3 || at == 5 ? $at > best[at] : $at < best[at])) best[at] = $at
		seen = 1
	} END { print best[1], best[2], best[3], best[4], best[5] }' <<<"$2")
	printf '%-52s %8.3f s CPU (%.2f user) %8.3f s wall %7.1f MB, %.0f spilled\n' \
		"$1" "$cpu" "$user" "$wall" "$peak" "$spilled"
}

# measure LABEL SHELL-COMMAND: sets what `best` does, and leaves the output in the file $answer.
measure() {
	local run runs=
	for ((run = 0; run < RUNS; run++)); do runs+=$(resources "$answer" "$2")$'\n'; done
	best "$1" "$runs"
}

# versus PEER-LABEL PEER-COMMAND LABEL COMMAND: measures the two in turns, since a machine's speed
# drifts. Also sets cpu_ratio and wall_ratio, and leaves the peer's output in $peer_answer.
versus() {
	local run peer_runs='' runs=''
	for ((run = 0; run < RUNS; run++)); do
		peer_runs+=$(resources "$peer_answer" "$2")$'\n'
		runs+=$(resources "$answer" "$4")$'\n'
	done
	best "$1" "$peer_runs"
	local peer_cpu=$cpu peer_wall=$wall
	best "$3" "$runs"
	read -r cpu_ratio wall_ratio < <(awk "BEGIN { print $cpu / $peer_cpu, $wall / $peer_wall }")
	printf "  %.3f of the peer's CPU time, and %.3f of its wall time\n" "$cpu_ratio" "$wall_ratio"
}

# target LABEL VALUE LIMIT: each may be an awk expression; the value must not pass the limit.
target() {
	awk -v label="$1" "BEGIN { value = $2; limit = $3
		printf \"  %-6s %s: %.3g (at most %.3g)\\n\", value <= limit ? \"met\" : \"MISSED\", label, value, limit
		exit value > limit }" || missed=1
}

# agree LABEL OURS THEIRS
agree() {
	[[ -n $2 && $2 == "$3" ]] || { echo "  WRONG  $1: '$2', but the peer has '$3'" && missed=1; }
}

finish() {
	rm -f "$answer" "$peer_answer"
	exit "$missed"
}
