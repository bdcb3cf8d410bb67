/* The whole-run summary, for people and for programs. */
#pragma once
#include "analysis/summary.h"

void xt_map_text(const struct xt_summary *summary, GString *out);
void xt_map_json(const struct xt_summary *summary, GString *out);
