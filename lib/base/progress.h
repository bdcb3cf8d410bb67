/* A progress bar on standard error. It shows only once cmd has enabled it, on a terminal,
 * and after the first second. */
#pragma once
#include <stdint.h>

void xt_progress_enable(void);
/* Cheap enough to call for every batch. A total of 0 is unknown, and shows nothing. */
void xt_progress(uint64_t done, uint64_t total);
void xt_progress_clear(void);
