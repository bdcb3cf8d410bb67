/* Moves the work behind an input, decompression or the kernel's copying, to a second core. */
#pragma once
#include "base/input.h"

/* The same bytes, fetched by a thread that keeps a few buffers ahead. Takes over the source, which
 * is `file` or draws on it. Returns it as it is unless that is a large regular file. */
struct xt_input *xt_read_ahead(struct xt_input *source, struct xt_input *file);
