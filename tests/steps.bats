load helpers
load questions

@test "a task belongs to the step that dispatched it, and windows follow the device" {
	{
		span 'step 7' step 100 200
		span 'step 8' step 200 260
		task before 50 60 130
		task a 110 150 300
		task b 190 290 340 '"kind":"communication","tid":2'
		task c 210 330 360 '"kind":"memory"'
		task d 220 400 450
		task after 270 500 510
	} >in.jsonl
	run -0 --separate-stderr as_csv \
		step,tasks,begin,end,span,compute,exposed_communication,exposed_memory,idle,overlap_fraction,host steps in.jsonl
	same "$output" $'7,2,130,340,210,150,40,0,20,0.2,100\n8,2,340,450,110,50,0,20,40,,60'
	# shellcheck disable=SC2154
	same "$stderr" '[xtop] Tasks outside every step: 2'
	same "$(xtop-read in.jsonl | xtop-steps -q | xtop-jsonl outside_steps | jq .tasks)" 2
	same "$(as_csv step,span,idle steps -q --step 8 in.jsonl)" 8,110,40
}

@test "a planted slow step is marked, and no other" {
	training 10 11 10 60 10 12 >in.jsonl
	same "$(answer 'map(select(.slow) | [.step, .span_ns, .idle_ns, .median_ns])' steps in.jsonl)" \
		'[[4,110000000,62000000,60500000]]'
	run -0 xtop steps in.jsonl
	[[ $(grep yes <<<"$output") == ' 4 '* ]]
}

@test "steady and noisy healthy runs mark nothing, and two steps are too few to judge" {
	training 10 10 10 11 10 10 >steady.jsonl
	training 5 40 20 55 10 30 45 15 >noisy.jsonl
	training 10 90 >short.jsonl
	same "$(answer 'map(.slow) | unique' steps steady.jsonl noisy.jsonl)" '[false]'
	same "$(answer 'map(.slow)' steps short.jsonl)" '[null,null]'
	run -0 xtop steps --strict steady.jsonl
	lacks "$output" warning
}

@test "--skip leaves warm-up out of the rows and of the median" {
	training 500 500 500 10 10 40 >in.jsonl
	same "$(as_csv step,span,slow steps --skip 3 in.jsonl)" $'4,60000000,false\n5,60000000,false\n6,90000000,true'
	refuses 1 'no step is left by --skip; the steps go from 1 to 6' xtop steps --skip 6 in.jsonl
	refuses 2 '--skip' xtop steps --skip some in.jsonl
}

@test "a filter on the device keeps the host's steps" {
	{ training 10 10 && task other 5 10 20 '"device":1'; } >in.jsonl
	same "$(as_csv step,device,tasks steps --filter device=0 in.jsonl)" $'1,0,1\n2,0,1'
}

@test "each process's tasks fall into its own steps" {
	{
		span 'step 1' step 0 100
		span 'step 5' step 10 110 '"pid":2'
		task a 50 60 70
		task a 50 60 90 '"pid":2,"device":1'
	} >in.jsonl
	same "$(as_csv step,device,span steps in.jsonl)" $'1,0,70\n5,1,80'
}

@test "steps without tasks are compared by their host range" {
	{ span 's 1' step 0 10 && span 's 2' step 10 20 && span 's 3' step 20 60; } >in.jsonl
	same "$(as_csv step,tasks,span,host,slow steps in.jsonl)" $'1,0,,10,false\n2,0,,10,false\n3,0,,40,true'
}

@test "steps marked on the device place tasks by launch, and --model picks one model" {
	marks='"args":"{\"fp_start_ns\":105,\"iteration_end_ns\":200,\"iteration_time_ns\":100}"'
	{
		span 'Iteration 1' step 0 100 '"device":0,"model":1'
		span 'Iteration 1' step 100 200 "\"device\":0,\"model\":2,$marks"
		span allreduce communication 140 180 '"device":0'
		task a null 10 90
		task b null 110 150
	} >in.jsonl
	same "$(as_csv model,tasks,span,exposed_communication,fp_start,iteration_end,iteration_time steps --model 2 in.jsonl)" \
		2,1,90,30,105,200,100
	run -0 xtop steps --model 2 in.jsonl
	[[ $output == *'FP Start'*'Iteration End'*'Iteration Time'* ]]
	refuses 1 'no model 3; its steps name 1, 2' xtop steps --model 3 in.jsonl
}

@test "a profile without steps is said to be so" {
	task a 0 1 2 >in.jsonl
	run -0 xtop steps in.jsonl
	holds "$output" 'marks no steps'
	refuses 1 'marks no steps' xtop steps --skip 1 in.jsonl
}

# Ascend's Stage leaves out Preparing, and its Free includes the copies.
@test "Ascend's own step table is met within a microsecond" {
	needs_shared
	for level in 0 2; do
		name=$SHARED/corpus/ascend/torch-level$level
		as_csv step,compute,exposed_communication,communication,span,idle,exposed_memory steps "$name.trace_view.json.gz" >ours
		tail -n 1 "$name.step_trace_time.csv" | paste -d , ours - | awk -F , '
			function near(ns, us) { return (ns / 1000 - us) ^ 2 < 1 }
			{ met = $1 == $8 && near($2, $9) && near($3, $10) && near($4, $12) && near($5, $14 + $17) &&
				near($6 + $7, $13 + $17) }
			END { exit !(NR == 1 && met) }'
	done
	same "$(as_csv step,model,tasks,fp_start,iteration_end,iteration_time steps "$SHARED/corpus/ascend/msprof-2023-step-trace.json")" \
		1,2,198,56635864658620,56635912240300,47587810
}

@test "the steps of a real trace hold the tasks that Holistic Trace Analysis finds" {
	needs_shared
	same "$(answer '.[0] | [.step, .tasks, .compute_ns, .exposed_communication_ns + .exposed_memory_ns]' \
		steps "$SHARED/corpus/kineto/nvidia-nccl-rank0.json.gz")" '[551,602,106252000,172428000]'
}
