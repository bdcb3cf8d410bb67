load helpers
load questions

@test "kernels gives each kernel's count, total, share and spread, largest first" {
	{
		task small 0 5 105
		for length in {20..1}; do task wide 0 "$length" "$((length + 10 * length))"; done
		task small 0 7 907
		task small 0 9 209
	} >in.jsonl
	same "$(as_csv kernel,count,total,mean,median,p95,min,max,queue kernels in.jsonl)" \
		$'wide,20,2100,105.0,105.0,190,10,200,210\nsmall,3,1200,400.0,200.0,900,100,900,21'
	same "$(answer 'map(.share_fraction * 33 | round)' kernels in.jsonl)" '[21,12]'
}

@test "a task without a device span is counted apart, and what is unknown is null" {
	{ task a null 10 30 && task a 5 null null && task a 1 50 40; } >in.jsonl
	same "$(answer '.[0] | [.count, .total_ns, .untimed, .call_ns, .queue_ns, .bytes_per_s]' kernels in.jsonl)" \
		'[1,20,2,null,null,null]'
}

@test "bandwidth counts only the time of the copies that have a size" {
	{ task copy 0 0 1000 '"bytes":3000' && task copy 0 0 3000 '"bytes":5000' && task copy 0 0 9000; } >in.jsonl
	same "$(answer '.[0] | [.total_bytes, .bytes_per_s]' kernels in.jsonl)" '[8000,2000000000]'
}

@test "a graph launch's call counts once, shared among its tasks" {
	{
		task a 100 300 310 '"call_end_ns":200'
		task b 100 400 401 '"call_end_ns":107,"tid":2'
		task a 100 320 330 '"call_end_ns":200'
		task c 100 340 345 '"call_end_ns":200'
		span replay operator 90 210
	} >in.jsonl
	[[ $(as_csv kernel,call kernels in.jsonl | xargs) =~ ^(a,66\ c,34|a,67\ c,33)\ b,7$ ]]
	same "$(as_csv operator,count,call kernels --by operator in.jsonl)" $'replay,3,100\n,1,7'
}

@test "an annotation is sought on the launching thread, then on the step's" {
	{
		span 'step 4' step 0 1000
		span backward annotation 100 900
		span main_op operator 100 900
		span own annotation 500 600 '"tid":2'
		task a 200 1000 1030 '"tid":2'
		task a 550 1100 1120 '"tid":2'
		task a 950 1200 1210 '"tid":2'
	} >in.jsonl
	same "$(as_csv annotation,operator,step,total kernels --by annotation,operator --by step in.jsonl)" \
		$'backward,,4,30\nown,,4,20\n,,4,10'
	same "$(as_csv annotation kernels --by annotation --filter 'active>25ns' in.jsonl)" backward
}

@test "arguments group, and show as means" {
	{
		task a 0 0 30 '"args":"{\"grid\":8,\"ratio\":0.25}"'
		task a 0 0 30 '"args":"{\"grid\":8.0,\"ratio\":0.75}"'
		task a 0 0 20 '"args":"{\"grid\":16,\"ratio\":\"N/A\"}"'
	} >in.jsonl
	same "$(answer 'map([.["args.grid"], .count, .["args.ratio"]])' kernels --by args.grid --arg ratio in.jsonl)" \
		'[[8,2,0.5],[16,1,null]]'
	same "$(as_csv kernel,args.ratio kernels in.jsonl)" a,0.5
	run -0 xtop kernels --arg=ratio,args.grid in.jsonl
	holds "$output" '0.50'
	holds "$output" '10.67'
}

@test "a 4:1 split of a region reads 1.6, and an even one 1" {
	{
		task skewed 0 0 400 '"region":0,"team_thread":0'
		task skewed 0 0 100 '"region":0,"team_thread":1'
		task even 0 500 600 '"region":1,"team_thread":0'
		task even 0 500 600 '"region":1,"team_thread":1'
	} >in.jsonl
	same "$(as_csv kernel,imbalance,balance_gain kernels in.jsonl)" $'skewed,1.6,150\neven,1.0,0'
}

@test "--spans gives self time, and leaves out markers on a device" {
	{
		span outer annotation 0 100
		span inner operator 10 40
		span inner operator 50 70
		span leaf api 20 25
		span other api 0 30 '"tid":2'
		span marker annotation 0 500 '"device":0'
	} >in.jsonl
	same "$(as_csv name,count,total,self kernels --spans in.jsonl)" \
		$'outer,1,100,50\ninner,2,50,45\nother,1,30,30\nleaf,1,5,5'
}

@test "the answer is the same when groups and names spill" {
	awk 'BEGIN { for (at = 0; at < 12000; at++) {
		printf "{\"type\":\"task\",\"kernel\":\"k%d\",\"dispatch_ns\":%d,\"call_end_ns\":%d,\"launch_ns\":0,\"terminate_ns\":%d}\n",
			at % 4000, at * 10, at * 10 + 3, at
		printf "{\"type\":\"span\",\"name\":\"k%d\",\"role\":\"operator\",\"begin_ns\":%d,\"end_ns\":%d}\n", at % 4000, at * 10, at * 10 + 5
	} }' >in.jsonl
	expected=$(awk 'BEGIN { for (k = 3999; k >= 0; k--) printf "k%d,3,%d,%d.0,%d,9\n", k, 3 * k + 12000, k + 4000, k + 8000 }')
	for field in kernel operator; do
		same "$(as_csv "$field,count,total,median,p95,call" kernels --by "$field" --memory 64K in.jsonl)" "$expected"
	done
}

@test "several profiles get a row each, before the last end" {
	task a 0 0 10 >first.jsonl
	task a 0 0 30 >second.jsonl
	{ xtop-read first.jsonl && xtop-read second.jsonl; } >both.xts
	xtop-kernels <both.xts >out.xts
	same "$(xtop-jsonl kernel <out.xts | jq -c '[.profile, .total_ns, .share_fraction]')" $'[0,10,1]\n[1,30,1]'
	same "$(xtop-jsonl task <out.xts)" "$(xtop-jsonl task <both.xts)"
	same "$(answer '.[0] | has("profile")' kernels first.jsonl)" false
}

@test "plain kernels reads no spans and no arguments" {
	run -0 xtop --explain kernels in.json
	lacks "$output" 'span.'
	lacks "$output" 'args'
}

@test "an empty profile is said to be so, and an unknown field is misuse" {
	span a api 0 1 >in.jsonl
	run -0 xtop kernels in.jsonl
	holds "$output" 'no tasks'
	same "$(answer . kernels in.jsonl)" '[]'
	refuses 2 "cannot group by 'colour'" xtop kernels --by colour in.jsonl
	refuses 2 "cannot group by 'operator'" xtop kernels --spans --by operator in.jsonl
}

@test "counts and totals of a real trace agree with jq" {
	needs_shared
	trace=$SHARED/corpus/kineto/nvidia-nccl-rank0.json.gz
	same "$(answer 'map([.kernel, .count, .total_ns, .max_ns]) | sort' kernels "$trace")" \
		"$(zcat "$trace" | jq -c '[.traceEvents[] | select(.cat == ("kernel", "gpu_memcpy", "gpu_memset"))]
			| group_by(.name) | map([.[0].name, length, (map(.dur * 1000) | add, max)])')"
}

# Holistic Trace Analysis publishes 27: it drops what runs after the last step begins on the host.
@test "the optimizer launches nine tasks a step in PyTorch's trace" {
	needs_shared
	trace=$SHARED/corpus/kineto/nvidia-epoch-fractions.json.gz
	counts='map(select(.annotation == "Optimizer.step#SGD.step").count)'
	same "$(answer "$counts" kernels --by annotation,step "$trace")" '[9,9,9,9,9]'
	same "$(answer "$counts" kernels --by annotation --filter 'launch<1712195495800675000ns' "$trace")" '[27]'
}
