# awk -v seed=N -f extremes.awk PROFILE.jsonl: the profile, with some integers moved near a limit.
# Sums overflow only where several are extreme at once, which one mutation at a time seldom gives.
BEGIN {
	srand(seed)
	share = rand() * 0.6
	count = split("0 1 -1 null 2147483647 4294967296 4611686018427387904 -4611686018427387904 " \
		"9223372036854775806 9223372036854775807 -9223372036854775807", extremes)
}

# With an odd seed only amounts change, so that rows still find each other.
function is_free(key) {
	if (key ~ /^"(version|rows)"/)
		return 0
	return seed % 2 == 0 || key ~ /_ns"|bytes"|hits"|misses"|weight"|count"/
}

{
	line = ""
	while (match($0, /"[a-z_]+":|[[,]?-?[0-9]+[],}]|"([^"\\]|\\.)*"/)) {
		token = substr($0, RSTART, RLENGTH)
		line = line substr($0, 1, RSTART - 1)
		$0 = substr($0, RSTART + RLENGTH)
		if (token ~ /^".*:$/)
			key = token
		else if (token !~ /^"/ && line !~ /[.e+]$/ && is_free(key) && rand() < share)
			sub(/-?[0-9]+/, extremes[1 + int(rand() * count)], token)
		line = line token
	}
	print line $0
}
