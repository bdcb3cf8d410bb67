/* Cells as the bytes of a sorter's record, and back. */
#pragma once
#include "base/value.h"

/* `tag` is any small number that the caller wants back with the value. */
void xt_pack_cell(GString *record, size_t tag, struct xt_value value);
/* Returns the place after the cell. Text points into the record, and has no zero byte. */
const uint8_t *xt_unpack_cell(const uint8_t *at, size_t *tag, struct xt_value *value);
