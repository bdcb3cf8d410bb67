/* Moves the work behind an input, such as decompression, to a second core. */
#pragma once
#include "base/input.h"

/* The same bytes, fetched by a thread that keeps a few buffers ahead. Takes over the source, of
 * which nothing may have been read, and whose `fill` must never wait for long: closing waits
 * for it. `fill` reports to `*source_err`, which is pointed at an error of the thread's own. */
struct xt_input *xt_read_ahead(struct xt_input *source, struct xt_error **source_err);
