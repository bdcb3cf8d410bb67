/* Doubts that any source's tasks can raise. Each read counts them afresh, over the rows that
 * it keeps, so a count stored with the profile is dropped and never added to. */
#pragma once
#include "stream/warnings.h"

void xt_audit(struct xt_warnings *warnings, struct xt_batch *batch);
