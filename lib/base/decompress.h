/* gzip and zstd, told by content. */
#pragma once
#include "base/input.h"

/* Returns input itself if it is not compressed; else an input of the plain bytes, which owns
 * it. Data that is cut or corrupt ends early, with `damage` set: that is no failure. */
struct xt_input *xt_decompress(struct xt_input *input);
