# shellcheck shell=bash
# Writes Sysprof captures by hand.

# numbers BYTES VALUE...: each as that many little-endian bytes.
numbers() {
	local value at escapes=
	for value in "${@:2}"; do
		for ((at = 0; at < $1; at++)); do printf -v escapes '%s\\x%02x' "$escapes" $((at < 8 ? value >> 8 * at & 255 : 0)); done
	done
	printf %b "$escapes"
}

# padded BYTES TEXT
padded() {
	printf %s "$2"
	head -c $(($1 - ${#2})) /dev/zero
}

# record TYPE TIME, with its body on standard input. All are of process 9, on CPU 1.
record() {
	cat >body
	truncate -s %8 body
	numbers 2 $((24 + $(stat -c %s body))) 1
	numbers 4 9
	numbers 8 "$2" "$1"
	cat body
}

# embedded PATH FILE
embedded() {
	{ numbers 2 1 "$(stat -c %s "$2")" && padded 256 "$1" && cat "$2"; } | record 13 90
}

# One sample in the kernel (-128) under user code (-512), and one in a script.
capture() {
	padded 256 $'\x5e\x97\xca\xfd\x01\x01'
	padded 8 mill | record 4 10
	{ numbers 4 5 11 && numbers 8 -128 0xffffffff81000010 -512 0x5010 0x5101; } | record 2 20
	{ numbers 8 0x5000 0x6000 0x1000 0 && padded 16 /nowhere/mill; } | record 3 30
	{ numbers 4 1 12 && numbers 8 0xe000000000000001; } | record 2 40
	{ numbers 4 1 && numbers 8 0xe000000000000001 && padded 12 weave@a.js; } | record 7 50
	{ numbers 8 7 && padded 24 gtk && padded 40 paint && padded 8 twice; } | record 10 60
	{ numbers 8 1 && padded 32 Memory && padded 84 Used && numbers 4 3 && numbers 8 0; } | record 8 70
	{ numbers 8 1 && numbers 32 3 && numbers 64 4096; } | record 9 80
}

symbol_table() {
	numbers 8 0x5010 0x5010 && numbers 4 9 128 0 0
	numbers 8 0x5100 0x5108 && numbers 4 9 136 0 0
	numbers 8 0xffffffff81000010 0xffffffff81000020 && numbers 4 0 144 0 0
	numbers 32 0 && padded 8 spin && padded 8 main && padded 8 fault
}
