/* Ascend's kernel_details.csv or op_summary.csv, without a trace. */
#pragma once
#include "stream/source.h"

extern const struct xt_format xt_ascend_csv_format;
