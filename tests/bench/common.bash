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
missed=0

need_duckdb() {
	type -P duckdb >/dev/null || micromamba create -y -q -p "$DATA/duckdb" -c conda-forge duckdb-cli=1.5.1
}

# made FILE COMMAND...: keeps the command's output as FILE, unless that is there already.
made() {
	[[ -e $1 ]] || { "${@:2}" >"$1.$$" && mv "$1.$$" "$1"; }
}

# measure LABEL SHELL-COMMAND: the run with the least CPU time. Sets cpu and wall (seconds) and
# peak (MB, summed over the processes), and leaves the command's output in the file $answer.
measure() {
	local run
	answer=$DATA/answer.$$
	read -r cpu wall peak user spilled < <(
		for ((run = 0; run < RUNS; run++)); do resources "$answer" "$2"; done | sort -n | head -n 1
	)
	printf '%-52s %8.3f s CPU (%.2f user) %8.3f s wall %7.1f MB\n' "$1" "$cpu" "$user" "$wall" "$peak"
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
	rm -f "$DATA/answer.$$"
	exit "$missed"
}
