load helpers

# kernel NAME [MEMBERS]
kernel() {
	printf '{"ph":"X","cat":"kernel","name":"%s","pid":0,"tid":7,"ts":1,"dur":2%s}' "$1" "${2:+,$2}"
}

# gives KERNELS WARNINGS: what in.json holds, each as words.
gives() {
	same "$(rows task .kernel in.json | xargs)" "$1"
	same "$(rows warning .kind in.json | xargs)" "$2"
}

repeat() {
	head -c "$2" /dev/zero | tr '\0' "$1"
}

@test "a broken event costs only itself, and the warning gives its byte" {
	local head
	head="{\"traceEvents\":[$(kernel a),"
	echo "$head$(kernel 'say "hi"' '"args":{"x":{"y":1}}'),$(kernel b)]}" >in.json
	gives 'a b' damage
	holds "$(rows warning .message in.json)" "byte ${#head}:"
}

@test "the members after a broken last event are still read" {
	echo "{\"traceEvents\":[$(kernel a),$(kernel '"')],\"distributedInfo\":{\"rank\":5}}" >in.json
	gives a damage
	same "$(rows meta 'select(.key == "rank").value' in.json)" '"5"'
}

@test "a cut file gives what came before; only a bare array may go unclosed" {
	echo "[$(kernel a),$(kernel b)," >in.json
	gives 'a b' ''
	echo "{\"traceEvents\":[$(kernel a),$(kernel b)," >in.json
	gives 'a b' damage
	printf '%s' "[$(kernel a),$(kernel b | head -c 40)" >in.json
	gives a damage
	holds "$(rows warning .message in.json)" 'cut short'
}

@test "a hole of zeros does not join two events into one" {
	{ printf '%s' "[$(kernel a),$(kernel b | head -c 34)" && repeat '\0' 300000 &&
		echo "$(kernel c | tail -c +34),$(kernel d)]"; } >in.json
	gives 'a d' damage
}

@test "a time that is no number, or does not fit, drops its event with a warning" {
	echo "[$(kernel a '"ts":"soon"'),$(kernel b '"dur":1e30'),$(kernel c '"ts":NaN'),$(kernel d)]" >in.json
	gives d damage
	same "$(rows warning .count in.json)" 3
}

@test "what producers and editors commonly write is no damage" {
	printf '\xef\xbb\xbf[\r\n%s,\r\n{},\r\n%s,\r\n]\r\n' "$(kernel a $'"args":{"path":"C:\\dir\tx","n":-inf,"l":[1,],}')" \
		"$(kernel b)" >in.json
	gives 'a b' ''
	same "$(rows task '.args // empty | fromjson' in.json)" '{"path":"C:\\dir\tx","n":"-inf","l":[1]}'
	printf '%s\n' "$(kernel a)" "$(kernel b)" >in.json
	gives 'a b' ''
}

@test "traces joined with cat are separate profiles, and other text after a trace is damage" {
	echo "{\"traceEvents\":[$(kernel a)]} [$(kernel b)]" >in.json
	same "$(rows task '[.profile // 0, .id, .kernel]' in.json)" $'[0,0,"a"]\n[1,0,"b"]'
	echo "[$(kernel a)] Segmentation fault" >in.json
	gives a damage
}

@test "JSON that is no trace is refused" {
	echo '{"name":"package","events":[{"ts":1,"ph":7}]}' >in.json
	refuses 1 'no format that xtop knows' xtop map in.json
}

@test "nesting and size past the limits are refused, and up to them are read" {
	echo "[$(kernel a "\"x\":$(repeat '[' 512)$(repeat ']' 512)")]" >in.json
	gives a ''
	echo "[$(kernel a "\"x\":$(repeat '[' 513)$(repeat ']' 513)")]" >in.json
	refuses 1 'byte 1 is nested over 512 deep' xtop map in.json
	refuses 1 'larger than 16 MiB' xtop map - < <(printf '[{"ph":"X","name":"' && tr '\0' x </dev/zero 2>/dev/null)
}

@test "a member that xtop does not use may be any size, before the events too" {
	{ printf '{"stackFrames":{"1":"%s"},"traceEvents":[%s],"samples":[' "$(repeat x 200000)" "$(kernel a)" &&
		yes "\"$(repeat x 1000)\"," | head -n 18000 && echo '1]}'; } >in.json
	gives a ''
}

@test "texts over 1 MiB are cut or left out, and the task is kept" {
	echo "[$(kernel "$(repeat x 1100000)" "\"args\":{\"a\":\"$(repeat y 1100000)\"}")]" >in.json
	same "$(rows task '[(.kernel | length), .args, .terminate_ns]' in.json)" '[1048576,null,3000]'
	same "$(rows warning .kind in.json)" '"long_text"'
}
