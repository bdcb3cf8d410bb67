/* Chrome's Trace Event Format, as written by many profilers. xtop-formats(7) lists them. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_chrome_format;
