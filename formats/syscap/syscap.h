/* Sysprof's captures. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_syscap_format;
