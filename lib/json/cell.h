/* A JSON value as a cell of a table. */
#pragma once
#include "base/value.h"
#include "json/scan.h"

/* A nested value stays JSON text, which is what `args` holds. Scratch holds unescaped text. */
struct xt_value xt_json_cell(const struct xt_json_value *json, GString *scratch);
