/* NVIDIA Nsight Systems, exported to SQLite. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_nsys_format;
