/* AMD's rpd database, from rocmProfileData. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_rpd_format;
