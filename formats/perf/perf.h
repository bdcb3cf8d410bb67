/* perf.data, as `perf record` writes it to a file or a pipe. The Linux source describes it, in
 * tools/perf/Documentation/perf.data-file-format.txt. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_perf_format;
