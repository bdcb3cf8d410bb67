/* The JSON that AMD's rocprofv3 writes, which is not Chrome's. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_rocprofv3_format;
