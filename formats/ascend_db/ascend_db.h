/* Ascend's SQLite export: msprof_*.db, and torch_npu's ascend_pytorch_profiler*.db. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_ascend_db_format;
