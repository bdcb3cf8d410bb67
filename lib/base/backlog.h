/* Writing to a pipe without waiting for its reader: what the pipe will not take yet is held in
 * a nameless file, and follows in order. Past 1 GiB, or with no room on disk, it does wait.
 * Failures are the pipe's, and leave errno set. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct xt_backlog;

/* NULL if fd is not a pipe. */
struct xt_backlog *xt_backlog_open(int fd);
/* With a size of 0, only passes on what is held. */
bool xt_backlog_write(struct xt_backlog *backlog, const char *bytes, size_t size);
/* Waits until all is written, and leaves fd as it was. Accepts NULL. */
bool xt_backlog_close(struct xt_backlog *backlog);
