/* Private to ascend.c. */
#pragma once
#include "chrome/trace.h"

/* Hands the linker each row of the kernel_details.csv beside the trace, if there is one. */
void xt_ascend_read_metrics(struct xt_trace *trace);
int64_t xt_ascend_metrics_key(const char *name, size_t length, int64_t begin_ns);
