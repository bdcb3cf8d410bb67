# shellcheck shell=bash
# Profiles for the tests of ranks, diff and digest. Load `questions` first.

# job DIRECTORY RANKS [gen-job OPTION...]
job() {
	local rank
	mkdir -p "$1"
	for ((rank = 0; rank < $2; rank++)); do gen-job --rank "$rank" --ranks "${@:2}" >"$1/rank$rank.json"; done
}

meta() {
	printf '{"type":"meta","key":"%s","value":"%s"}\n' "$@"
}

# collective AT LENGTH OPERATION [MEMBERS]: on stream 20, under the range nccl:OPERATION.
collective() {
	span "nccl:$3" annotation "$1" "$(($1 + 5))"
	task ncclKernel "$1" "$(($1 + 10))" "$(($1 + 10 + $2))" "\"kind\":\"communication\",\"thread\":20${4:+,$4}"
}

# rank_of RANK SIZE LENGTH...: one all-reduce of each length, and no steps.
rank_of() {
	local at=0 length
	meta rank "$1" world_size "$2"
	for length in "${@:3}"; do collective "$((at += 1000))" "$length" all_reduce; done
}

# timed NAME:LENGTH...: those kernels, one straight after the other, and no steps.
timed() {
	local now=0 item
	for item; do
		[[ ${item%%:*} == idle ]] || task "${item%%:*}" null "$now" "$((now + ${item#*:}))" \
			"$([[ $item != nccl* ]] || echo '"kind":"communication"')"
		now=$((now + ${item#*:}))
	done
}

# literal_block PAGE N: the text of the manual page's Nth literal display.
literal_block() {
	awk -v wanted="$2" '/^\.Ed/ { inside = 0 } inside && count == wanted; /^\.Bd -literal/ { inside = 1; count++ }' \
		"$ROOT/man/$1" | sed "s/\\\\(aq/'/g; s/\\\\&//g; s/\\\\e/\\\\/g"
}
