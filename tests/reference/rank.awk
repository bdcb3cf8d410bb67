# One rank of a small random job. Ranks with the same seed agree on their collectives, except that
# each may miss one. With an odd seed, rank 1 tends to be late.
# usage: awk -v seed=N -v size=RANK -f dice.awk -f rank.awk

# Draws for every rank and keeps this one's, so that all ranks go on to draw alike.
function own(bound,    other, drawn, kept) {
	for (other = 0; other < 4; other++) {
		drawn = pick(bound)
		if (other == rank)
			kept = drawn
	}
	return kept
}

function task(kernel, kind, members, active,    launch) {
	launch = now + own(3)
	row("task", text("kernel", kernel) text("kind", kind) number("device", 0) thread members \
		number("launch_ns", launch) number("terminate_ns", launch + active))
}

function collective(    operation, naming, members, active) {
	operation = one_of("all_reduce all_reduce all_reduce all_gather broadcast send")
	naming = one_of("args args range range kernel")
	members = number("thread", 20 + pick(2))
	if (naming == "args")
		members = members ",\"args\":{\"Collective name\":\"" operation "\"" text("Process Group Name", "g" rank % (1 + pick(2))) "}"
	if (naming == "range")
		span("nccl:" operation, "annotation", thread, now, now + 2)
	members = members (own(150) ? number("dispatch_ns", now) : "")
	active = own(4) + (seed % 2 && rank != 1 ? 3 : 0)
	task(naming == "kernel" && operation != "send" ? operation : "nccl", "communication", members, active)
}

BEGIN {
	rank = size
	thread = number("pid", 1) number("tid", 1)
	now = own(1000)
	row("meta", text("key", "rank") text("value", rank))
	for (step = 0; step < 8; step++) {
		begin = now
		for (left = 1 + pick(6); left > 0; left--) {
			task("gemm", one_of("compute compute memory"), number("dispatch_ns", now), own(5))
			collective()
			now += 3 + own(4)
		}
		if (seed % 3 && step > 0)
			span("step " step, "step", thread, begin, now)
	}
}
