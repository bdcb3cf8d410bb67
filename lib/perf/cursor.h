/* The former place of this header. */
#pragma once
#include "perf_events/cursor.h"
