/* xtop's own stream, as an input. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_xts_format;
