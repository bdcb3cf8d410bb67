/* System calls that carry on after a signal or a short transfer. Failures leave errno set. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

bool xt_write_all(int fd, const void *bytes, size_t size);
ssize_t xt_read_some(int fd, void *bytes, size_t size);
bool xt_read_all_at(int fd, void *bytes, size_t size, uint64_t offset);

/* Batches larger than the pipe cross between cores four times slower. Harmless if refused. */
void xt_widen_pipe(int fd);
