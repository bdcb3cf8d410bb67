/* What was running before sampling began, from /proc. The kernel reports only what changes. */
#pragma once
#include <sys/types.h>

#include "perf_events/session.h"

/* Each returns an array of pid_t. */
GArray *xt_all_processes(void);
/* The process, and then its descendants other than the caller. */
GArray *xt_process_family(pid_t pid);
GArray *xt_process_threads(pid_t pid);

/* Tells the session of the process's code and of its threads' names. */
void xt_describe_process(struct xt_perf_session *session, pid_t pid);
