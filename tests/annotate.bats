#!/usr/bin/env bats
load helpers

# A program, and samples at instructions that binutils finds in it: three on line 4, which is
# inlined into line 8, and one in a callee of line 9.
setup() {
	enter_scratch
	mkdir src
	cat >src/mill.c <<-'END'
		__attribute__((noinline)) static int leaf(int n) { return n + 1; }
		__attribute__((always_inline)) static inline int twist(int n)
		{
			return n * 12345;
		}
		int spin(int n)
		{
			n = twist(n);
			return leaf(n);
		}
		int main(int count, char **words) { return spin(count); }
	END
	cc -g -O0 -fPIE -pie -o mill "$PWD/src/mill.c"
	objdump -dl --disassemble=spin --no-show-raw-insn mill >listing
	multiply=$(awk '/mill.c:4/ { found = 1 } found && /^ +[0-9a-f]+:/ { print $1; exit }' listing | tr -d :)
	call=$(awk '/<leaf>/ { print $1 }' listing | tr -d :)
	{
		for time in 1 2 3; do
			printf 'mill 7 %d.000000: 1000 cpu-clock: \n\t%s twist+0x1 (inlined)\n\t%s spin+0x1 (%s)\n\n' \
				"$time" "$multiply" "$multiply" "$PWD/mill"
		done
		printf 'mill 7 4.000000: 1000 cpu-clock: \n\t0 leaf+0x1 (%s)\n\t%x spin+0x1 (%s)\n\n' \
			"$PWD/mill" $((0x$call + 1)) "$PWD/mill"
	} >mill.txt
}

# hot JQ-FILTER ARGUMENT...: of the rows that have samples.
hot() {
	xtop annotate --json "${@:2}" >rows.json && jq -c ".[] | select(.total_samples > 0) | $1" rows.json
}

@test "lines get the cost of what is inlined into them, and of their calls" {
	same "$(hot '[.line, .self_samples, .total_ns, .total_fraction, .text]' mill.txt spin --lines --strict)" \
		'[8,3,3000,0.75,"n = twist(n);"]
[9,0,1000,0.25,"return leaf(n);"]'
	same "$(hot '[.line, .self_samples]' mill.txt twist --lines)" '[4,3]'
}

@test "every instruction is listed, and a call takes its callee's cost" {
	same "$(hot '[.address, .line, .self_samples, .total_samples]' mill.txt spin --instructions --strict)" \
		"[$((0x$multiply)),8,3,3]
[$((0x$call)),9,0,1]"
	same "$(jq length rows.json)" "$(grep -cE '^ +[0-9a-f]+:' listing)"
	run -0 xtop annotate mill.txt spin
	holds "$output" 'return leaf(n);'
	holds "$output" '<leaf>'
}

@test "an inlined function has only its own instructions" {
	same "$(xtop annotate mill.txt twist --instructions --json | jq -c 'map(.line) | unique')" '[4]'
}

@test "a missing binary or source costs only its text, and the options find them" {
	mkdir -p moved/deep
	mv mill moved/deep
	mv src moved
	run -0 --separate-stderr xtop annotate mill.txt spin
	holds "$output" "mill+0x$multiply"
	holds "$stderr" --app-path
	run -0 --separate-stderr xtop annotate mill.txt spin --app-path=moved
	holds "$output" mill.c:8
	holds "$stderr" --source-paths
	run -0 xtop annotate mill.txt spin --app-path moved --source-paths none:moved --strict
	holds "$output" 'n = twist(n);'
}

@test "a binary of another build is not used" {
	cat >other.jsonl <<-END
		{"type":"frame","id":0,"symbol":"spin","module":"$PWD/mill","address":$((0x$multiply)),"build_id":"0123abcd"}
		{"type":"stack","id":0,"frame":0}
		{"type":"sample","stack":0}
	END
	run -0 --separate-stderr xtop annotate other.jsonl spin --json
	same "$(jq -c 'map([.self_samples, .text])' <<<"$output")" '[[1,null]]'
	holds "$stderr" 'build id'
}

@test "--objdump names a program, not a shell command" {
	ln -s "$(type -P objdump)" 'my objdump'
	holds "$(xtop annotate mill.txt spin --objdump './my objdump')" '<leaf>'
	refuses 1 'name another with --objdump' xtop annotate mill.txt spin --objdump 'touch made; objdump'
	[[ ! -e made ]]
}

@test "it says what it lacks" {
	refuses 2 'name a function' xtop annotate
	refuses 1 "no sample has a function 'weave'" xtop annotate mill.txt weave
	echo 'main;spin 3' >mill.folded
	refuses 1 'neither addresses nor lines' xtop annotate mill.folded spin
}
