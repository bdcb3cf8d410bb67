/* The columns of CPU profiles: part of the schema in schema.h. */
#pragma once

#define XT_SAMPLE_COLUMNS(X)                \
	X(XT_SAMPLE_EVENT, event, XT_TEXT)  \
	X(XT_SAMPLE_PID, pid, XT_INT)       \
	X(XT_SAMPLE_TID, tid, XT_INT)       \
	X(XT_SAMPLE_TS_NS, ts_ns, XT_INT)   \
	X(XT_SAMPLE_WEIGHT, weight, XT_INT) \
	X(XT_SAMPLE_STACK, stack, XT_INT)   \
	X(XT_SAMPLE_CPU, cpu, XT_INT)       \
	X(XT_SAMPLE_COUNT, count, XT_INT)   \
	X(XT_SAMPLE_END_NS, end_ns, XT_INT)

#define XT_FRAME_COLUMNS(X)                  \
	X(XT_FRAME_ID, id, XT_INT)           \
	X(XT_FRAME_SYMBOL, symbol, XT_TEXT)  \
	X(XT_FRAME_MODULE, module, XT_TEXT)  \
	X(XT_FRAME_ADDRESS, address, XT_INT) \
	X(XT_FRAME_FILE, file, XT_TEXT)      \
	X(XT_FRAME_LINE, line, XT_INT)       \
	X(XT_FRAME_INLINED, inlined, XT_INT)

/* A stack is its innermost frame and the stack of that frame's caller. */
#define XT_STACK_COLUMNS(X)              \
	X(XT_STACK_ID, id, XT_INT)       \
	X(XT_STACK_FRAME, frame, XT_INT) \
	X(XT_STACK_CALLER, caller, XT_INT)
