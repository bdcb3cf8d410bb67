/* AMD's rocpd database, which rocprofv3 writes. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_rocpd_format;
