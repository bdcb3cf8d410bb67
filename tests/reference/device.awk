# A small random profile of devices and their topology, full of ties and what is missing or reversed.
# usage: awk -v seed=N -v size=TASKS -f dice.awk -f device.awk

function maybe(key, value, one_missing_in) {
	return pick(one_missing_in) ? sprintf(",\"%s\":%d", key, value) : ""
}

function device(id) {
	shape[id] = pick(3) # none, streams, or a whole topology
	if (shape[id] == 1)
		printf "{\"type\":\"device\",\"id\":%d,\"thread_kind\":\"stream\",\"cache_line_bytes\":128}\n", id
	if (shape[id] == 2)
		printf "{\"type\":\"device\",\"id\":%d,\"subs\":%d,\"clusters_per_sub\":3,\"mus_per_cluster\":1,\"threads_per_mu\":2,\"cache_line_bytes\":64}\n", id, subs
}

function task(id,    on, place, dispatch, launch, terminate) {
	on = pick(devices)
	place = sprintf("\"device\":%d,\"thread\":%d", on, pick(2))
	if (shape[on] == 2)
		place = place sprintf(",\"sub\":%d,\"cluster\":%d,\"mu\":0", pick(subs), pick(2))
	dispatch = origin + pick(width)
	launch = dispatch + pick(9) - 1
	terminate = launch + pick(8) - 1
	printf "{\"type\":\"task\",\"id\":%d,\"kernel\":\"k%d\",\"kind\":\"%s\",%s", id, id % 2, kinds[1 + pick(4)], place
	printf "%s", maybe("dispatch_ns", dispatch, 9) maybe("launch_ns", launch, 15)
	printf "%s", maybe("terminate_ns", terminate, 15) maybe("complete_ns", terminate + pick(5) - 1, 2)
	printf ",\"region\":%d%s}\n", pick(4) * 2 + id % 2, maybe("team_thread", pick(3), 3)
}

function others(    begin) {
	begin = origin + pick(width) - 5
	printf "{\"type\":\"span\",\"name\":\"call%d\",\"role\":\"api\",\"begin_ns\":%d,\"end_ns\":%d}\n", pick(3), begin, begin + pick(9)
	begin = origin + pick(width)
	printf "{\"type\":\"span\",\"role\":\"communication\",\"device\":%d,\"begin_ns\":%d,\"end_ns\":%d}\n", pick(devices), begin, begin + pick(6)
	printf "{\"type\":\"cache\",\"device\":%d,\"level\":%d,\"ts_ns\":%d,", pick(devices), 1 + pick(3), begin
	printf "\"read_hits\":%d,\"read_misses\":%d,\"write_hits\":%d,\"write_misses\":%d}\n", pick(90), pick(20), pick(3), pick(2)
}

BEGIN {
	split("compute compute memory communication", kinds, " ")
	devices = 1 + pick(2)
	subs = 1 + pick(2)
	origin = pick(2000) - 1000
	width = 10 + pick(150)
	for (id = 0; id <= devices; id++) # The last has no task.
		device(id)
	for (id = 0; id < size; id++)
		task(id)
	for (left = pick(7); left > 0; left--)
		others()
}
