#!/usr/bin/env bats
# The lint's rule for includes, on small trees that break it.
load helpers

# include FILE HEADER: makes both. HEADER is a path from the root.
include() {
	mkdir -p "${1%/*}" "${2%/*}"
	touch "$2"
	echo "#include \"${2#*/}\"" >>"$1"
}

setup() {
	enter_scratch
	include lib/a/a.c lib/b/b.h
	include lib/b/b.c lib/c/c.h
	include formats/x/x.c lib/a/a.h
	include formats/input/any.c formats/x/x.h
	"$ROOT/tests/includes"
}

@test "a cycle among the folders of lib is refused" {
	include lib/c/deep/c.c lib/a/a.h
	run -1 "$ROOT/tests/includes"
	holds "$output" lib/a && holds "$output" lib/b && holds "$output" lib/c
}

@test "an include that points up or sideways is refused" {
	include lib/a/a.c formats/x/x.h
	include lib/probe/p.c lib/c/c.h
	include formats/y/y.c formats/x/x.h
	include formats/x/x.c formats/input/any.h
	run -1 "$ROOT/tests/includes"
	same "$(sort <<<"$output")" 'formats/x/x.c may not include input/any.h
formats/y/y.c may not include x/x.h
lib/a/a.c may not include x/x.h
lib/probe/p.c may not include c/c.h'
}
