#!/usr/bin/env bats
# Run by `make test-flame`.
bats_require_minimum_version 1.5.0

setup() {
	PATH=$XTOP_BUILD/bin:$PATH
	cd "$BATS_TEST_TMPDIR" || return
	cat >app.folded <<-'END'
		main;parse 10
		main;parse;read 30
		main;solve 10
		main;solve;step_[i] 40
		main;]]></title></script></svg><img src=x onerror="window.injected=true">() 10
	END
	xtop flame -q app.folded
	user=$(cat "$BATS_TEST_DIRNAME/user.js")
}

# The browser may reach nothing but the file.
use_in_browser() {
	timeout 60 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
		--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir="$PWD/browser" \
		--window-size=1500,800 --dump-dom "file://$PWD/$1" >dom 2>log
	grep -o 'data-notes="[^"]*"' dom | cut -d'"' -f2 | tr ';' '\n' >seen
	diff -u - seen <<-'END'
		widths=40,30,50
		fills=true
		above=true
		inlined=italic,normal
		tooltip=read|30 samples, 30.0%|self: 30 samples, 30.0%
		markup=0 0
		nested=2 50.0% matched
		unbalanced=1 10.0% matched
		zoomed=100,100,75,0
		reset=50
		escape=50
		injected=false
	END
}

@test "as a file, it zooms, searches and explains, and names stay text" {
	{ sed '$d' app.svg && echo "<script><![CDATA[$user]]></script></svg>"; } >used.svg
	use_in_browser used.svg
}

@test "within a page, it does the same" {
	{
		echo '<!doctype html><meta charset="utf-8"><h1>A page</h1><div style="width: 900px">'
		sed 1d app.svg
		echo "</div><script>$user</script>"
	} >used.html
	use_in_browser used.html
}
