# shellcheck shell=bash
# Small databases, as Nsight Systems, rocprof and msprof write them.

# Two processes, 5 and 6, that both call their GPU 0 and both use correlation id 1.
make_nsys() {
	sqlite3 n.sqlite <<-'END'
		CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
		INSERT INTO StringIds VALUES (1, 'gemm<float>(int)'), (2, 'ncclDevKernel_AllReduce'),
			(3, 'cudaLaunchKernel'), (4, 'cudaLaunchKernel_v7000'), (5, 'poll'), (6, 'load'),
			(7, 'worker'), (8, 'bystander'), (9, 'TOKEN=hunter2');
		CREATE TABLE META_DATA_CAPTURE AS SELECT 'ENV' AS name, 'TOKEN=hunter2' AS value;
		CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'Environment' AS name, 'TOKEN=hunter2' AS value;
		CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000001 AS utcEpochNs;
		CREATE TABLE TARGET_INFO_GPU (id, name, clockRate);
		INSERT INTO TARGET_INFO_GPU VALUES (1, 'idle', 0), (2, 'two', 1500000000), (3, 'three', NULL);
		CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);
		INSERT INTO TARGET_INFO_CUDA_DEVICE VALUES (2, 0, 5), (2, 0, 5), (3, 0, 6);
		CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (demangledName, start, end, deviceId, streamId,
			correlationId, globalPid, gridX, gridY, gridZ);
		INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1, 100, 150, 0, 7, 1, 5 << 24, 4, 2, 1),
			(2, 200, 260, 0, 9, 1, 6 << 24, NULL, NULL, NULL);
		CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, streamId, correlationId,
			globalPid, bytes, copyKind);
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (300, 310, 0, 7, 0, 5 << 24, 64, 1),
			(320, 330, 0, 7, 8, 5 << 24, 32, 10);
		CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, deviceId, streamId, correlationId,
			globalPid, graphId);
		INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (400, 500, 0, 7, 2, 5 << 24, 12);
		CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (11, 19, 5 << 24 | 50, 1, 4),
			(10, 20, 5 << 24 | 50, 1, 3), (30, 40, 6 << 24 | 60, 1, 3),
			(41, 42, 5 << 24 | 50, 0, 3), (43, 44, 5 << 24 | 50, 2, 3);
		CREATE TABLE OSRT_API (start, end, globalTid, nameId);
		INSERT INTO OSRT_API VALUES (1, 2, 5 << 24 | 51, 5);
		CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid);
		INSERT INTO NVTX_EVENTS VALUES (5, 25, 59, 'Iteration 3', NULL, 5 << 24 | 50),
			(6, NULL, 34, NULL, 6, 5 << 24 | 50), (7, NULL, 60, 'open', NULL, 5 << 24 | 50),
			(8, 22, 59, 'aten::mm, seq = 1, op_id = 9', NULL, 5 << 24 | 50),
			(0, NULL, 75, 'a domain', NULL, 5 << 24 | 50), (0, NULL, 39, 'boss', NULL, 5 << 24 | 50);
		CREATE TABLE ThreadNames (nameId, globalTid);
		INSERT INTO ThreadNames VALUES (7, 5 << 24 | 51), (8, 99 << 24 | 99);
	END
}

# add_rocpd_process SUFFIX PID
add_rocpd_process() {
	sqlite3 r.db <<-END
		CREATE TABLE rocpd_string$1 (id INTEGER PRIMARY KEY, string);
		INSERT INTO rocpd_string$1 VALUES (1, 'HIP_RUNTIME_API_EXT'), (2, 'hipLaunchKernel'),
			(3, 'MARKER_CORE_RANGE_API'), (4, 'roctxThreadRangeA'), (5, 'copy');
		CREATE TABLE rocpd_info_process$1 AS SELECT 1 AS id, $2 AS pid, 'app -v' AS command, 'hunter2' AS environment;
		CREATE TABLE rocpd_info_thread$1 AS SELECT 1 AS id, 1 AS pid, ${2}0 AS tid, 'main' AS name;
		CREATE TABLE rocpd_info_agent$1 (id, type, type_index, product_name);
		INSERT INTO rocpd_info_agent$1 VALUES (0, 'CPU', 0, 'cpu'), (1, 'GPU', 0, 'first'), (2, 'GPU', 1, 'second');
		CREATE TABLE rocpd_info_kernel_symbol$1 AS SELECT 1 AS id, '_Z1k' AS kernel_name, 'k()' AS display_name;
		CREATE TABLE rocpd_event$1 (id, category_id, stack_id, correlation_id, extdata);
		INSERT INTO rocpd_event$1 VALUES (1, 1, 7, 0, '{}'), (2, 3, 6, 0, '{"message":"step 4"}'), (3, NULL, 7, 0, '{}');
		CREATE TABLE rocpd_region$1 (pid, tid, start, end, name_id, event_id);
		INSERT INTO rocpd_region$1 VALUES (1, 1, 1$2, 20, 2, 1), (1, 1, 1, 30, 4, 2);
		CREATE TABLE rocpd_kernel_dispatch$1 AS SELECT 1 AS pid, 2 AS agent_id, 1 AS kernel_id,
			16 AS queue_id, 3 AS stream_id, 100 AS start, 110 AS end, 3 AS event_id;
		CREATE TABLE rocpd_memory_copy$1 (pid, start, end, name_id, src_agent_id, dst_agent_id, size, stream_id);
		INSERT INTO rocpd_memory_copy$1 VALUES (1, 200, 210, 5, 0, 2, 8, 3), (1, 220, 230, 5, 1, 2, 9, 3);
	END
}

make_rpd() {
	sqlite3 t.rpd <<-'END'
		CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);
		INSERT INTO rocpd_string VALUES (1, ''), (2, 'KernelExecution'), (3, 'k'), (4, 'CopyHostToDevice'),
			(5, 'hipGraphLaunch'), (6, 'UserMarker'), (7, 'forward');
		CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, start, end, description_id, opType_id);
		INSERT INTO rocpd_op VALUES (1, 2, 0, 100, 110, 3, 2), (2, 2, 1, 120, 130, 1, 4), (3, 2, 0, 140, 150, 3, 2);
		CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, end, apiName_id, args_id);
		INSERT INTO rocpd_api VALUES (8, 5, 50, 10, 20, 5, 1), (9, 5, 50, 1, 30, 6, 7);
		CREATE TABLE rocpd_api_ops (api_id, op_id);
		INSERT INTO rocpd_api_ops VALUES (8, 1), (8, 1), (8, 2);
		CREATE TABLE rocpd_monitor (deviceType, deviceId, monitorType, start, value varchar(255));
		INSERT INTO rocpd_monitor VALUES ('gpu', 0, 'sclk', 3, '800'), ('gpu', 0, 'sclk', 4, 'N/A');
	END
}

# Task 1 only spans task 2, a kernel's part; task 4 spans a collective's, 5 and 6.
make_ascend() {
	sqlite3 a.db <<-'END'
		CREATE TABLE ENUM_API_TYPE (id INTEGER PRIMARY KEY, name);
		CREATE TABLE META_DATA AS SELECT 'ENV_VARIABLES' AS name, 'hunter2' AS value;
		CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value);
		INSERT INTO STRING_IDS VALUES (1, 'AI_CORE'), (2, 'MIX_AIV'), (3, 'MEMCPY_ASYNC'), (4, 'SDMA'),
			(5, 'Notify Wait'), (6, 'Softmax'), (7, 'launch'), (8, 'hcom_allReduce__1_0_1'),
			(9, 'aic_mac_ratio'), (10, 'ProfilerStep#3'), (11, 'aten::add'), (12, 'Enqueue'), (13, 'load');
		CREATE TABLE NPU_INFO AS SELECT 2 AS id, 'Ascend910B' AS name;
		CREATE TABLE RANK_DEVICE_MAP AS SELECT 5 AS rankId, 2 AS deviceId;
		CREATE TABLE TASK (globalTaskId, startNs, endNs, deviceId, connectionId, taskType, contextId, streamId, taskId);
		INSERT INTO TASK VALUES (1, 99, 121, 2, 0, 1, 4294967295, 7, 1), (2, 100, 120, 2, 0, 2, 0, 7, 1),
			(3, 130, 135, 2, -1, 3, 4294967295, 7, 2), (4, 139, 161, 2, 1, 1, 4294967295, 9, 1),
			(5, 140, 150, 2, 1, 5, 0, 9, 1), (6, 150, 160, 2, 1, 4, 1, 9, 1),
			(7, 170, 171, 2, 4294967295, 1, 4294967295, 7, 3);
		CREATE TABLE COMPUTE_TASK_INFO AS SELECT 2 AS globalTaskId, 6 AS name, 40 AS blockNum;
		CREATE TABLE TASK_PMU_INFO AS SELECT 2 AS globalTaskId, 9 AS name, 0.25 AS value;
		CREATE TABLE MEMCPY_INFO AS SELECT 3 AS globalTaskId, 64 AS size;
		CREATE TABLE COMMUNICATION_TASK_INFO (globalTaskId, size);
		INSERT INTO COMMUNICATION_TASK_INFO VALUES (5, 0), (6, 512), (6, 512);
		CREATE TABLE COMMUNICATION_OP AS SELECT 8 AS opName, 140 AS startNs, 160 AS endNs, 1 AS connectionId;
		CREATE TABLE CANN_API (startNs, endNs, type, globalTid, connectionId, name);
		INSERT INTO CANN_API VALUES (20, 25, 10000, 5 << 32 | 51, 0, 7), (30, 35, 10000, 5 << 32 | 51, 1, 7);
		CREATE TABLE PYTORCH_API (startNs TEXT, endNs TEXT, globalTid, name, type);
		INSERT INTO PYTORCH_API VALUES (1, 50, 5 << 32 | 50, 10, 50001), (10, 15, 5 << 32 | 50, 11, 50001),
			(11, 12, 5 << 32 | 50, 12, 50002);
		CREATE TABLE MSTX_EVENTS AS SELECT 2 AS startNs, 9 AS endNs, 5 << 32 | 50 AS globalTid, 13 AS message;
		CREATE TABLE STEP_TIME (id, startNs, endNs);
		INSERT INTO STEP_TIME VALUES (3, 1, 50), (4, 50, 90);
		CREATE TABLE AICORE_FREQ AS SELECT 2 AS deviceId, 60 AS timestampNs, 1800 AS freq;
	END
}
