# What the generators share. Each awk has its own rand(), and a seed must mean the same to all.
function pick(bound) {
	state = (state ? state : seed * 7919 + 1) * 16807 % 2147483647
	return int(state / 7) % bound
}

function one_of(words,    list) {
	return list[1 + pick(split(words, list, " "))]
}

function number(key, value) {
	return sprintf(",\"%s\":%d", key, value)
}

function text(key, value) {
	return sprintf(",\"%s\":\"%s\"", key, value)
}

function mostly(members) {
	return pick(12) ? members : ""
}

function row(type, members) {
	printf "{\"type\":\"%s\"%s}\n", type, members
}

function span(name, role, place, begin, end) {
	row("span", text("name", name) (role == "none" ? "" : text("role", role)) place \
		number("begin_ns", begin) number("end_ns", end))
}
