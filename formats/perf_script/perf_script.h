/* The text that `perf script` prints: a heading for each sample, then a line for each frame. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_perf_script_format;
