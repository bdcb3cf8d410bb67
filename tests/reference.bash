# shellcheck shell=bash
# Compares commands with the plain references in tests/reference, on seeded random profiles.
# XTOP_SEEDS=500 tries that many seeds in each test, and XTOP_SEEDS=17,17 only the one.

# seeds USUAL-COUNT
seeds() {
	local range
	IFS=, read -ra range <<<"${XTOP_SEEDS:-$1}"
	seq "${range[@]}"
}

# random GENERATOR SEED [SIZE]
random() {
	echo "random $*" >&2
	awk -v seed="$2" -v size="${3-}" -f "$ROOT/tests/reference/dice.awk" -f "$ROOT/tests/reference/$1.awk"
}

# expect REFERENCE VIEW COMMAND...: runs the command now, for `verify`. The jq filter REFERENCE turns
# a profile's rows into what the filter VIEW must make of the command's JSON.
expect() {
	xtop "${@:3}" --json >>answers.json 2>errors || [[ $3$? == check1 || $3$? == diff3 ]] || { cat errors && false; }
	expectations+=("(($1) as \$expected | \$answers[${#expectations[@]}] | ($2) as \$got
		| \$expected | differences(\$got; \"xtop ${*:3}: \"))")
}

# verify MODULE PROFILE...: all that was expected, in one run of jq, which is slow to start. With
# several profiles, each reference gets a list of them.
verify() {
	local IFS=, profile differences
	for profile in "${@:2}"; do sed '1s/^/[/; $!s/$/,/; $s/$/]/' "$profile"; done >profiles.json
	differences=$(jq -rs -L "$ROOT/tests/reference" --slurpfile answers answers.json "include \"basics\"; include \"$1\";
		map(map(with_spans)) | if length == 1 then .[0] else . end | ${expectations[*]}" profiles.json 2>&1) || :
	rm answers.json
	expectations=()
	same "$differences" ''
}
