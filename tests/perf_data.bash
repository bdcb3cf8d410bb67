# shellcheck shell=bash
# Writes perf.data by hand, in the form that perf sends down a pipe, so that tests need neither
# perf nor privileges. Fields are strings of escapes for printf. The process is always 4242.

# Names come only from the files that a test makes.
unset DEBUGINFOD_URLS
export BASE=0x70000000 USER_CODE=-512 KERNEL_CODE=-128

# Little-endian, of 64 bits each.
words() {
	local n
	for n; do
		printf '\\x%02x' $((n & 255)) $((n >> 8 & 255)) $((n >> 16 & 255)) $((n >> 24 & 255)) \
			$((n >> 32 & 255)) $((n >> 40 & 255)) $((n >> 48 & 255)) $((n >> 56 & 255))
	done
}

half_word() {
	printf '%.16s' "$(words "$1")"
}

# Ended and padded with zeros.
text() {
	printf '%s\0\0\0\0\0\0\0\0' "$1" | head -c $((${#1} / 8 * 8 + 8)) | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g'
}

# record TYPE MISC FIELDS
record() {
	printf '%b' "$(words $(($1 | $2 << 32 | (8 + ${#3} / 4) << 48)))$3"
}

# timed TIME TYPE MISC FIELDS: a record of the kernel's other than a sample.
timed() {
	record "$2" "$3" "$4$(words $((4242 << 32 | 4242)) "$1")"
}

# begin MACHINE [REGISTER-MASK]: cpu-clock every 1,000 ns, with address, thread, time and chain.
# With a mask, samples have registers and a copy of the stack too.
begin() {
	local type=$((${2:+0x3000 | }0x27)) name
	name=$(text "$1")
	printf 'PERFILE2%b' "$(words 16)"
	record 64 0 "$(words $((96 << 32 | 1)) 0 1000 $type 0 $((1 << 18)) 0 0 0 0 "${2:-0}" 0)"
	record 80 0 "$(words 6)$(half_word $((${#name} / 4)))$name"
}

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# map TIME PATH [FILE]: the whole of PATH at BASE, with the build id of FILE.
map() {
	local id misc=2
	id=$(words 0 0 0)
	if (($# > 2)); then
		id=$(half_word 20)$(build_id "$3" | sed 's/../\\x&/g') misc=$((2 | 1 << 14))
	fi
	timed "$1" 10 $misc "$(words $((4242 << 32 | 4242)) $((BASE)) $((1 << 24)) 0)$id$(words 5)$(text "$2")"
}

# at FILE SYMBOL [BYTES]: the address of a function of a mapped file, by binutils.
at() {
	local address offset
	address=0x$(readelf -sW "$1" | awk -v name="$2" '$8 == name { print $2; exit }')
	offset=$(readelf -lW "$1" | awk '/LOAD.*R E/ { print $2 " - " $3 }')
	echo $((BASE + address + offset + ${3:-0}))
}

# sample TIME CHAIN...
sample() {
	record 9 2 "$(words 1 $((4242 << 32 | 4242)) "$1" $(($# - 1)) "${@:2}")"
}

# copied TIME 'REGISTER...' STACK-WORD...
copied() {
	local registers bytes=$((8 * ($# - 2)))
	read -ra registers <<<"$2"
	record 9 2 "$(words "${registers[-1]}" $((4242 << 32 | 4242)) "$1" 0 2 "${registers[@]}" $bytes "${@:3}" $bytes)"
}

# chains JQ-FILTER INPUT...: for each sample, the filter of its frames, outermost first.
chains() {
	xtop-read -q "${@:2}" >chains.xts || return
	local table
	for table in frame stack sample; do
		xtop-jsonl $table <chains.xts >$table.jsonl 2>/dev/null || return
	done
	jq -r --slurpfile frames frame.jsonl --slurpfile stacks stack.jsonl '
		def chain: if . == null then [] else $stacks[.] | (.caller | chain) + [$frames[.frame]] end;
		(.stack | chain) as $chain | '"$1" sample.jsonl
}

# names INPUT...: each sample's functions, outermost first.
names() {
	# shellcheck disable=SC2016
	chains '$chain | map(.symbol) | join(";")' "$@"
}

# warned INPUT...: `kind count: message` for each warning.
warned() {
	rows warning '"\(.kind) \(.count): \(.message)"' "$@" 2>/dev/null | jq -r .
}

needs() {
	type -P "$@" >/dev/null || skip "this needs $*"
}

# build_busy OUTPUT [COMPILER-OPTION...]
build_busy() {
	"${COMPILER:-cc}" -O2 -g -pthread -Wl,--build-id=sha1 "$FIXTURES/sampling/busy.c" -o "$@"
}

# line_of COMMENT
line_of() {
	grep -n "$1" "$FIXTURES/sampling/busy.c" | cut -d : -f 1
}
