#!/usr/bin/env bats
# Run by `make test-open`.
# shellcheck disable=SC2154 # serving.bash sets the variables.
load ../helpers
load ../serving

setup() {
	enter_scratch
	cat >a.jsonl <<-'END'
		{"type":"span","name":"epoch","pid":1,"tid":1,"begin_ns":1000000000,"end_ns":9000000000}
		{"type":"span","name":"step","role":"step","step":3,"pid":1,"tid":1,"begin_ns":2000000000,"end_ns":3000000000}
		{"type":"span","name":"step","role":"step","step":4,"pid":1,"tid":1,"begin_ns":5000000000,"end_ns":6000000000}
		{"type":"task","kernel":"<img src=x onerror=window.injected=1>","pid":1,"tid":1,"dispatch_ns":2100000000,"launch_ns":2200000000,"terminate_ns":2300000000}
		{"type":"task","kernel":"gemm","pid":1,"tid":1,"dispatch_ns":5100000000,"launch_ns":5200000000,"terminate_ns":7000000000}
	END
	mkdir ui
	cat >ui/index.html <<-'END'
		<script>
		onmessage = ({ data, source }) => data === "PING" ? source.postMessage("PONG", "*") : Object.assign(window, data.perfetto);
		</script>
	END
}

visit() {
	node "$BATS_TEST_DIRNAME/visit.js" "$@"
}

click() {
	echo "[...document.links].find(link => link.textContent === '$1').click() ?? 'clicked'"
}

notice_when() {
	echo "document.body.dataset.state === '$1' && document.querySelector('#notice').innerText"
}

@test "from the list to the overview to the timeline, where the UI gets the whole trace" {
	serve . --ui ui
	run -0 visit "$address" "$(click Overview)" \
		'document.images[0].naturalWidth > 0 && document.images.length + " " + window.injected' \
		"$(click 'Open the timeline')" 'frames[0].buffer.byteLength'
	same "$output" $'clicked\n1 undefined\nclicked\n'"$(xtop convert a.jsonl -o - | wc -c)"
}

@test "a trace that is too large offers a step, and the UI is asked to show just that" {
	serve a.jsonl --ui ui --most-events 4
	run -0 visit "$address" "$(notice_when too-large)" "$(click 'Step 4')" \
		'frames[0].timeEnd && [frames[0].buffer.byteLength, frames[0].timeStart, frames[0].timeEnd].join()'
	holds "$output" 'It has 5 events, and the limit is 4. It lasts 8s.'
	same "${lines[-1]}" "$(xtop convert a.jsonl --step 4 -o - | wc -c),5,7"
}

@test "a window is typed in, and a wrong one is explained" {
	serve a.jsonl --ui ui
	cut='(form => { form.from.value = "1s"; form.to.value = "2s"; form.submit(); return "cut"; })(document.forms[0])'
	run -0 visit "$address?from=soon" "$(notice_when failed)" "$cut" 'frames[0].timeEnd'
	holds "$output" 'takes a time with its unit'
	same "${lines[-1]}" 3
}

@test "without a network, the page says so and offers the download" {
	serve a.jsonl
	run -0 visit "$address" "$(notice_when offline)" 'document.querySelector("#notice .download").href'
	holds "$output" 'The Perfetto UI cannot be reached'
	holds "$output" 'Download the trace'
	same "${lines[-1]}" "${root}0/trace"
}

@test "the real UI draws the trace, and zooms to the cut" {
	[[ -n ${PERFETTO_UI-} ]] || skip 'PERFETTO_UI does not name a copy of the Perfetto UI'
	serve a.jsonl --ui "$PERFETTO_UI"
	run -0 visit "$address?step=4" '/Device[^]*Host|Host[^]*Device/.test(frames[0].document.body.innerText)' \
		'Math.round(frames[0].globals.timeline.visibleWindow.duration / 1e9) === 2'
	same "$output" $'true\ntrue'
}
