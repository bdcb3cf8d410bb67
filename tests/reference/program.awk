# A small random profile of a whole program: steps, ranges on its threads, tasks, cache counts and
# CPU samples. Times are so few that they often tie, and some are missing or reversed.
# usage: awk -v seed=N [-v size=TASKS] -f dice.awk -f program.awk

function host_thread() {
	return number("pid", 1 + pick(processes)) number("tid", 1 + pick(3) % 2)
}

function instant() {
	return origin + pick(width / grain) * grain
}

function steps(place, first,    begin, end) {
	for (begin = origin + pick(3) * grain; begin < origin + width; begin = end + (pick(4) == 0) * grain) {
		end = begin + (pick(7) ? 4 + pick(3) : 1 + pick(20)) * grain
		span("step " first++, "step", place, begin, end)
		if (place !~ /device/ && pick(3) == 0)
			span("wrapper", "annotation", place, begin + pick(2), end)
	}
}

# Each range may hold others, which may begin or end with it.
function ranges(place, begin, end,    inner) {
	span("r" pick(6), one_of("operator operator annotation annotation api none"), place, begin, end)
	while (end > begin && pick(2)) {
		inner = begin + pick(end - begin) * pick(2)
		ranges(place, inner, pick(3) ? inner + pick(end - inner) : end)
	}
}

function task(id,    launch, terminate, members) {
	if (id == 0 || pick(6)) { # Or else the same call launches another.
		dispatch = instant()
		call = host_thread() number("dispatch_ns", dispatch) mostly(number("call_end_ns", dispatch + pick(3) * 60))
	}
	launch = dispatch + (pick(6) - (pick(20) == 0)) * grain
	terminate = launch + (pick(4) - (pick(20) == 0)) * (pick(2) ? grain : 1)
	members = number("id", id) mostly(text("kernel", "k" pick(4))) number("device", pick(devices))
	members = members text("kind", one_of("compute compute memory communication"))
	members = members number("thread", pick(2)) number("cluster", pick(2)) number("mu", pick(2)) mostly(call)
	members = members mostly(number("launch_ns", launch)) mostly(number("terminate_ns", terminate))
	if (pick(3) == 0)
		members = members number("complete_ns", terminate + pick(3))
	if (pick(2))
		members = members number("bytes", pick(5000))
	row("task", members mostly(text("args", "{\\\"grid\\\":" one_of("8 16 0.1 \\\"auto\\\"") "}")))
}

function cache(    level, members) {
	level = 1 + pick(3)
	members = number("device", pick(devices)) number("level", level) number("ts_ns", instant())
	members = members (level < 3 ? mostly(number("cluster", pick(2))) : "") (level < 2 ? mostly(number("mu", pick(2))) : "")
	row("cache", members number("read_hits", pick(40)) number("read_misses", pick(9)) \
		number("write_hits", pick(3)) number("write_misses", pick(2)))
}

# Five functions call one another and themselves. Only a frame with a caller can be inlined.
function samples(count,    id, caller) {
	for (id = 0; id < 8; id++)
		row("frame", number("id", id) text("symbol", "f" id % 5) text("module", "/lib/m" id % 3) \
			text("file", "a.c") number("line", 1 + id % 4) number("inlined", id > 5))
	for (id = 0; id < 16; id++) {
		caller = id < 2 ? "" : number("caller", pick(id))
		row("stack", number("id", id) number("frame", pick(caller ? 8 : 6)) caller)
	}
	while (count-- > 0)
		row("sample", text("event", "cpu-clock") host_thread() number("cpu", pick(2)) number("ts_ns", instant()) \
			number("weight", 10 + 10 * pick(3)) number("stack", pick(16)) (pick(9) ? "" : number("count", 2)))
}

BEGIN {
	size = size ? size : 10 + pick(40)
	devices = 1 + pick(3)
	processes = 1 + (pick(4) == 0)
	grain = 1 + pick(5)
	width = (10 + size) * grain
	origin = pick(2000) - 1000
	for (id = 0; id < devices; id++)
		row("device", number("id", id) (pick(2) ? text("thread_kind", "stream") : ""))
	for (id = 0; seed % 4 == 1 && id < devices; id++)
		steps(number("device", id), 1)
	for (id = 1; seed % 4 > 1 && id <= processes; id++)
		steps(number("pid", id) number("tid", 1), id * 100 - 99)
	if (pick(2))
		span("main", "annotation", number("pid", 1) number("tid", 1), origin, origin + width)
	for (left = size / 3; left > 0; left--) {
		begin = instant()
		ranges(host_thread(), begin, begin + (pick(8) - (pick(20) == 0)) * grain)
	}
	for (left = pick(3); left > 0; left--) {
		begin = instant()
		span("hcom_allReduce__1_" left "_1", "communication", number("device", pick(devices)), begin, begin + pick(3) * grain)
	}
	for (id = 0; id < size; id++) {
		task(id)
		cache()
	}
	samples(2 * size)
}
