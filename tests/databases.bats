#!/usr/bin/env bats
# Nsight Systems, rocpd, rpd, Ascend's database and rocprofv3's JSON.
load helpers
load databases

task_fields='[.kernel, .kind, .device, .thread, .dispatch_ns, .launch_ns, .terminate_ns, .tid, .bytes]'

@test "nsys: tasks find their launch and their GPU, process by process" {
	make_nsys
	same "$(rows task "$task_fields" n.sqlite)" "$(
		cat <<-'END'
			["gemm<float>(int)","compute",2,7,10,100,150,50,null]
			["ncclDevKernel_AllReduce","communication",3,9,30,200,260,60,null]
			["Memcpy HtoD","memory",2,7,null,300,310,null,64]
			["Memcpy PtoP","communication",2,7,null,320,330,null,32]
			["CUDA graph 12","compute",2,7,43,400,500,50,null]
		END
	)"
	same "$(rows task '.args // empty | fromjson' n.sqlite)" '{"grid":[4,2,1]}'
	same "$(rows device '[.id, .name, .mhz, .thread_kind]' n.sqlite)" \
		$'[2,"two",1500,"stream"]\n[3,"three",null,"stream"]'
	same "$(rows meta 'select(.key == "clock_offset_ns").value' n.sqlite)" '"1700000000000000001"'
}

@test "nsys: ranges, system calls and the names of traced threads are kept" {
	make_nsys
	same "$(rows span 'select(.category != "cuda") | [.name, .role, .step, .tid, .begin_ns, .end_ns]' n.sqlite)" "$(
		cat <<-'END'
			["poll","api",null,51,1,2]
			["Iteration 3","step",3,50,5,25]
			["load","annotation",null,50,6,6]
			["open","annotation",null,50,7,null]
			["aten::mm","operator",null,50,8,22]
		END
	)"
	same "$(rows thread '[.pid, .tid, .name]' n.sqlite)" $'[5,51,"worker"]\n[5,50,"boss"]'
	same "$(rows task .id --step 3 n.sqlite)" 0
}

@test "nsys: the environment goes nowhere, and the input is not touched" {
	make_nsys
	sqlite3 n.sqlite 'PRAGMA journal_mode = WAL' >/dev/null
	before=$(cksum n.sqlite*)
	xtop import n.sqlite -o out.xpti
	run -1 grep -c hunter2 out.xpti
	same "$(cksum n.sqlite*)" "$before"
	same "$(gzip <n.sqlite | rows task .id - | wc -l)" 5
}

@test "nsys: any table may be missing, and lost events are reported" {
	sqlite3 n.sqlite "CREATE TABLE StringIds (id, value); CREATE TABLE DIAGNOSTIC_EVENT (severity, text);
		INSERT INTO DIAGNOSTIC_EVENT VALUES (2, 'No NVTX events collected. Does the process use NVTX?')"
	run -0 xtop task --strict n.sqlite
	sqlite3 n.sqlite "INSERT INTO DIAGNOSTIC_EVENT VALUES (2, 'Not all CUDA events might have been collected.')"
	same "$(rows warning '[.kind, .count]' n.sqlite)" '["dropped_events",1]'
}

@test "nsys: a damaged page costs its own table" {
	make_nsys
	offset=$(sqlite3 n.sqlite "SELECT pgoffset FROM dbstat WHERE name = 'CUPTI_ACTIVITY_KIND_MEMCPY'")
	printf X | dd of=n.sqlite bs=1 seek="$offset" conv=notrunc status=none
	run -0 xtop task n.sqlite
	holds "$output" 'Total: 3 tasks'
	holds "$output" 'warning: tables could be read only up to a damaged page; the first is CUPTI_ACTIVITY_KIND_MEMCPY'
}

@test "nsys: a page that is reached in a billion ways is refused" {
	make_nsys
	for level in {1..15}; do echo "CREATE TABLE level$level (a);"; done | sqlite3 n.sqlite
	child=$(sqlite3 n.sqlite "SELECT rootpage FROM sqlite_master WHERE name = 'OSRT_API'")
	for page in $(sqlite3 n.sqlite "SELECT rootpage FROM sqlite_master WHERE name GLOB 'level*'"); do
		# An interior page, whose three cells and right-hand pointer all lead to one child.
		printf -v pointer '\\0\\0\\0\\x%02x' "$child"
		printf '%b' "\x05\0\0\0\x03\0\x12\0$pointer\0\x12\0\x17\0\x1c$pointer\x01$pointer\x02$pointer\x03" |
			dd of=n.sqlite bs=4096 seek=$((page - 1)) conv=notrunc status=none
		child=$page
	done
	sqlite3 n.sqlite "PRAGMA writable_schema = ON; DELETE FROM sqlite_master WHERE name GLOB 'level*';
		UPDATE sqlite_master SET rootpage = $child WHERE name = 'OSRT_API'"
	refuses 1 'its pages or its keys repeat over and over' timeout 60 xtop spans n.sqlite -o spans.txt
}

@test "rocpd: keys that repeat, and would multiply a join's rows, are refused" {
	add_rocpd_process _aa 5
	for table in event info_process info_kernel_symbol; do
		for _ in {1..10}; do echo "INSERT INTO rocpd_${table}_aa SELECT * FROM rocpd_${table}_aa;"; done
	done | sqlite3 r.db
	refuses 1 'its pages or its keys repeat over and over' timeout 60 xtop kernels r.db
}

@test "nsys: a cut file gives the rows on its whole pages, even those that lost their names" {
	sqlite3 n.sqlite <<-'END'
		CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
		CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (demangledName, start, end);
		INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL SELECT 1001 - value, value, value + 1 FROM generate_series(1, 1000);
		INSERT INTO StringIds SELECT value, 'kernel number ' || value FROM generate_series(1, 1000);
	END
	for pages in 5 9; do
		head -c $((pages * 4096 + 4000)) n.sqlite >cut.sqlite
		read -r tasks names < <(sqlite3 -separator ' ' n.sqlite "SELECT sum(ncell * (name GLOB 'CUPTI*')),
			sum(ncell * (name = 'StringIds')) FROM dbstat WHERE pagetype = 'leaf' AND pageno <= $pages")
		((tasks + names < 2000))
		same "$(rows task '[.launch_ns, .kernel]' cut.sqlite)" "$(jq -nc "range(1; $tasks + 1) |
			[., if 1001 - . <= $names then \"kernel number \(1001 - .)\" else null end]")"
		holds "$(rows warning .message cut.sqlite)" "cut short, at byte $((pages * 4096 + 4000))"
	done
	((names > 0))
	head -c 3000 n.sqlite >cut.sqlite
	refuses 1 'cut short, at byte 3000' xtop task cut.sqlite
}

@test "nsys: a report gets the command that exports it, and other SQLite is named" {
	printf 'NVIDIA Tegra Profiler Report 2025@1\0\1' >'my run.nsys-rep'
	refuses 1 "nsys export --type sqlite 'my run.nsys-rep'" xtop map 'my run.nsys-rep'
	sqlite3 other.db 'CREATE TABLE t (a)'
	gzip other.db
	refuses 1 'an SQLite file, but not one of' xtop map other.db.gz
}

@test "rocpd: each process's tables are read, and linked apart" {
	add_rocpd_process _aa 5
	add_rocpd_process _bb 6
	same "$(rows task "$task_fields" r.db | head -n 4)" "$(
		cat <<-'END'
			["k()","compute",1,3,15,100,110,50,null]
			["copy","memory",1,3,null,200,210,null,8]
			["copy","communication",0,3,null,220,230,null,9]
			["k()","compute",1,3,16,100,110,60,null]
		END
	)"
	same "$(rows span 'select(.pid == 6) | [.name, .role, .step]' r.db)" \
		$'["hipLaunchKernel","api",null]\n["step 4","step",4]'
	same "$(rows device .name r.db)" $'"first"\n"second"'
	lacks "$(xtop-read r.db | xtop-jsonl)" hunter2
}

@test "Ascend: kernels, copies and transfers are tasks, and the rows that span them are not" {
	make_ascend
	same "$(rows task "$task_fields" a.db)" "$(
		cat <<-'END'
			["Softmax","compute",2,7,20,100,120,51,null]
			["MEMCPY_ASYNC","memory",2,7,null,130,135,null,64]
			["SDMA","communication",2,9,30,150,160,51,512]
			["AI_CORE","compute",2,7,null,170,171,null,null]
		END
	)"
	same "$(rows task 'select(.id == 0).args | fromjson' a.db)" \
		'{"Task Type":"MIX_AIV","Task Id":1,"Block Dim":40,"aic_mac_ratio":0.25}'
	same "$(rows task .kernel --only task.kernel a.db)" "$(rows task .kernel a.db)"
	same "$(rows device '[.id, .name]' a.db) $(rows meta 'select(.key == "rank").value' a.db)" '[2,"Ascend910B"] "5"'
	lacks "$(xtop-read a.db | xtop-jsonl)" hunter2
}

@test "Ascend: waits, collectives, host ranges and gauges are kept, and each step once" {
	make_ascend
	same "$(rows span '[.name, .role, .step, .device, .tid, .begin_ns, .end_ns]' a.db)" "$(
		cat <<-'END'
			["Notify Wait","wait",null,2,9,140,150]
			["hcom_allReduce__1_0_1","communication",null,2,null,140,160]
			["Node@launch","api",null,null,51,20,25]
			["Node@launch","api",null,null,51,30,35]
			["ProfilerStep#3","step",3,null,50,1,50]
			["aten::add","operator",null,null,50,10,15]
			["Enqueue",null,null,null,50,11,12]
			["load","annotation",null,null,50,2,9]
			["ProfilerStep#4","step",4,null,null,50,90]
		END
	)"
	same "$(rows counter '[.name, .unit, .device, .ts_ns, .value]' a.db)" '["AI Core Freq","MHz",2,60,1800]'
}

@test "Ascend: the tables that describe tasks may be missing" {
	make_ascend
	sqlite3 a.db 'DROP TABLE COMPUTE_TASK_INFO; DROP TABLE TASK_PMU_INFO; DROP TABLE MEMCPY_INFO;
		DROP TABLE COMMUNICATION_TASK_INFO; DROP TABLE CANN_API'
	same "$(rows task .kernel a.db | xargs)" 'MIX_AIV MEMCPY_ASYNC SDMA AI_CORE'
}

@test "Ascend: in a directory, the database counts only without the trace that it repeats" {
	mkdir out && make_ascend && mv a.db out/ascend_pytorch_profiler_0.db
	cp "$FIXTURES/chrome/ascend.kernel_details.csv" out/kernel_details.csv
	same "$(xtop-read out 2>&1 >/dev/null)" '[xtop] Reading out/ascend_pytorch_profiler_0.db'
	cp "$FIXTURES/chrome/ascend.json" out/trace_view.json
	same "$(xtop-read out 2>&1 >/dev/null)" '[xtop] Reading out/trace_view.json'
}

@test "rpd: operations, calls, markers and gauges" {
	make_rpd
	same "$(rows task "$task_fields" t.rpd)" "$(
		cat <<-'END'
			["k","compute",2,0,10,100,110,50,null]
			["CopyHostToDevice","memory",2,1,10,120,130,50,null]
			["k","compute",2,0,null,140,150,null,null]
		END
	)"
	same "$(rows span '[.name, .role]' t.rpd)" $'["hipGraphLaunch","api"]\n["forward","annotation"]'
	same "$(rows counter '[.name, .ts_ns, .value]' t.rpd)" '["gpu 0 sclk",3,800]'
	sqlite3 t.rpd "CREATE TABLE rocpd_ustring AS SELECT 7 AS id, 'newer' AS string"
	same "$(rows span .name t.rpd)" $'"hipGraphLaunch"\n"newer"'
}

@test "rocprofv3: kernels, copies, calls and markers, however the JSON is laid out" {
	cp "$FIXTURES/rocprofv3.json" plain.json
	jq -c . plain.json >line.json
	jq -S . plain.json >sorted.json
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' plain.json; } >windows.json
	for file in *.json; do
		same "$(rows task "$task_fields" "$file")" "$(
			cat <<-'END'
				["add<\"a\">(int)","compute",1,4,10,100,110,50,null]
				["scale()","compute",1,16,null,120,135,null,null]
				["MEMORY_COPY_HOST_TO_DEVICE","memory",1,4,null,200,210,null,64]
			END
		)"
		same "$(rows span '[.name, .role, .pid]' "$file")" $'["hipLaunchKernel","api",5]\n["forward","annotation",5]'
		same "$(rows device '[.id, .name]' "$file")$(rows warning . "$file")" '[1,"second"]'
	done
}

@test "rocprofv3: processes are linked apart" {
	jq '.[] += [.[][0] | .metadata.pid = 6 | .buffer_records.hip_api[0].start_timestamp = 12]' \
		"$FIXTURES/rocprofv3.json" >two.json
	same "$(rows task 'select(.dispatch_ns) | [.pid, .dispatch_ns]' two.json)" $'[5,10]\n[6,12]'
}

@test "rocprofv3: damage costs one record, and a cut file gives all before the cut" {
	jq -c . "$FIXTURES/rocprofv3.json" >in.json
	for edit in 's/"start_timestamp":100/"start_timestamp:100/' 's/"end_timestamp":110/"end_timestamp":x/' \
		's/"dispatch_info"/"dispatch_inf0"/'; do
		sed "$edit" in.json >bad.json
		same "$(rows task .launch_ns bad.json)" $'120\n200'
		same "$(rows warning .kind bad.json)" '"damage"'
	done
	for place in '"end_timestamp":135' '"hip_api"'; do
		sed "s/$place.*//" in.json >cut.json
		run -0 xtop task cut.json
		holds "$output" 'add<"a">(int)'
		holds "$output" 'the file is cut short'
	done
}

@test "rocprofv3: nesting past the limit is refused" {
	{ printf '{"rocprofiler-sdk-tool":' && printf '[%.0s' {1..600}; } >deep.json
	refuses 1 'over 512 levels deep' xtop task deep.json
}

@test "the sample databases give their known tasks, time, links and devices" {
	needs_shared
	while IFS=$'\t' read -r file _ tasks device_ns linked devices _; do
		run -0 xtop task -q --strict --format csv --columns active_ns,dispatch_ns,device "$SHARED/corpus/$file"
		same "$file $(awk -F , 'NR > 1 { ns += $1; linked += $2 != ""; devices += !seen[$3]++ }
			END { printf "%d %.0f %d %d", NR - 1, ns, linked, devices }' <<<"$output")" \
			"$file $tasks $device_ns $linked $devices"
		count=$((${count-0} + 1))
	done < <(awk '$2 ~ /^(nsys|rpd|rocpd|rocprof-v3)$/' "$SHARED/corpus/traces.tsv")
	((count >= 7))
}
